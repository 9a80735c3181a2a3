/* The strain of a change of temperature, and the load that stands for it. */
#include "Elasticity/model.h"

bool is_heated(const arete_solid *solid, const arete_elasticity_options *options) {
  return options->analysis != ARETE_MODAL &&
         (solid->temperatures.data || options->temperature_change != 0);
}

bool check_heating(context *ctx, const arete_solid *solid,
                   const arete_elasticity_options *options) {
  const int given = options->thermal_expansions ? options->expansion_count : 0;
  if (!is_heated(solid, options))
    return true;
  if (!isfinite(options->temperature_change))
    return refuse(ctx, "TemperatureChange is %g. Use a finite number.",
                  options->temperature_change);
  if (given > 1 && given != material_count(options))
    return refuse(ctx,
                  "ThermalExpansion has %d values, and the number of materials is %d. Give one for "
                  "all, or one for each row of MaterialTable.",
                  given, material_count(options));
  bool expands = false;
  for (int row = 0; row < given; row++) {
    if (!isfinite(options->thermal_expansions[row]))
      return refuse(ctx, "ThermalExpansion is NaN or infinite. Use finite numbers.");
    expands |= options->thermal_expansions[row] != 0;
  }
  if (!expands)
    return refuse(ctx, "The temperature changes, but ThermalExpansion is 0. Set it, or choose a "
                       "Material.");
  if (options->model != ARETE_LINEAR)
    return refuse(ctx, "A change of temperature needs the linear Model. Set Model to Linear.");
  if (solid->temperatures.data && solid->surface && options->resolution > 0)
    return refuse(ctx,
                  "The voxels of a surface cannot take a TemperatureArray. Set Resolution to 0.");
  return !solid->temperatures.data || check_values(ctx, &solid->temperatures);
}

static double *list_expansions(context *ctx, const elastic_model *model) {
  const arete_elasticity_options *options = model->options;
  const int count = material_count(options);
  double *of_label = NEW(ctx, double, count);
  for (int row = 0; of_label && row < count; row++) {
    const arete_material *sorted = model->materials.rows,
                         *own = options->expansion_count == 1
                                    ? sorted + row
                                    : bsearch(&options->materials[row], sorted, (size_t)count,
                                              sizeof *sorted, compare_doubles);
    of_label[own - sorted] = options->thermal_expansions[options->expansion_count == 1 ? 0 : row];
  }
  return of_label;
}

static bool read_temperatures(context *ctx, const arete_solid *solid, const fem_space *space,
                              free_strain *self) {
  const bool at_nodes = solid->surface || (solid->mesh && solid->temperatures_at_points);
  const int32_t count = at_nodes ? space->elements.node_count : space->elements.count;
  if (at_nodes)
    self->of_nodes = space->methods->interpolate(ctx, space, solid, &solid->temperatures, 1);
  else
    self->of_elements = NEW(ctx, double, count);
  if (failed(ctx))
    return false;
  bool finite = true;
#pragma omp parallel for num_threads(span_team(ctx, count)) reduction(& : finite)
  for (int32_t item = 0; item < count; item++) {
    if (!at_nodes)
      self->of_elements[item] =
          read_tuple(&solid->temperatures, space->methods->source(space, item), 1).x;
    finite &= isfinite(at_nodes ? self->of_nodes[item].x : self->of_elements[item]) != 0;
  }
  return finite ||
         refuse(ctx, "TemperatureArray is NaN or infinite inside the solid. Correct those values.");
}

bool apply_heating(context *ctx, const arete_solid *solid, elastic_model *model) {
  const fem_space *space = model->space;
  free_strain *self = &model->loads.expansion;
  *self = (free_strain){list_expansions(ctx, model), .uniform = model->options->temperature_change,
                        .share = 1, .in_plane = model->materials.plane_stress};
  if (failed(ctx) || (solid->temperatures.data && !read_temperatures(ctx, solid, space, self)))
    return false;
  const vector force = new_vector(ctx, unknown_count(space), DOUBLE);
  if (!force.data)
    return false;
  add_inner_forces(ctx, &(strained_solid){space, model->materials.form, .expansion = self},
                   -model->materials.modulus, force);
  complete_integrals(ctx, space, force);
  vector_combine(ctx, 1, force, 1, model->loads.force);
  release_vector(ctx, force);
  return !failed(ctx);
}
