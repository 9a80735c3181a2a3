/* The right-hand side: tractions on the boundary, body forces, and prescribed displacements. */
#include "Elasticity/model.h"
#include "Fem/Conditions/tractions.h"
#include "Fem/Ranks/distribution.h"

#include <inttypes.h>

static bool check_lost_area(context *ctx, selector *where, const constrained_parts *parts) {
  boundary_integral integral = {.parts = parts};
  return integrate_over_boundary(ctx, where, &integral) &&
         (integral.found.counted_area >= 0.95 * integral.found.selected_area ||
          refuse(ctx,
                 "%.0f %% of the area of the %s lies on parts that no support reaches. "
                 "Parts are joined only by whole faces with the same nodes. Join or support those "
                 "parts, or move the load.",
                 100 * (1 - integral.found.counted_area / integral.found.selected_area),
                 name_condition(where->index).text));
}

bool check_lost_loads(context *ctx, const selector *boundary, const constrained_parts *parts) {
  for (int index = 0; index < boundary->solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    if (!is_dirichlet(&boundary->solid->conditions[index]) &&
        begin_selecting(ctx, boundary, index, &where))
      check_lost_area(ctx, &where, parts);
    end_selecting(ctx, &where);
  }
  return !failed(ctx);
}

static bool apply_traction(context *ctx, selector *where, elastic_model *self) {
  const condition_name name = name_condition(where->index);
  traction load;
  if (!prepare_traction(ctx, where, &load))
    return false;
  if (load.face.area == 0)
    warn(ctx,
         "The %s selects no boundary face of the solid and has no effect. Move or enlarge "
         "its region.",
         name.text);
  boundary_integral integral = {.flux = traction_at,
                                .source = &load,
                                .constraints = &self->constraints,
                                .sums = self->loads.force,
                                .last_condition = self->loads.last};
  if (load.face.area == 0 || !integrate_over_boundary(ctx, where, &integral))
    return !failed(ctx);
  self->loads.total[where->index] =
      (resultant){integral.found.total,
                  sub3(integral.found.moment, cross3(load.face.centroid, integral.found.total))};
  self->loads.size += integral.found.size;
  self->loads.doubt += doubt_of_total(where, &load) * integral.found.size;
  if (self->modes.assemblies.bodies || self->modes.parts.bodies)
    self->loads.doubt += doubt_of_rounding(ctx, where) * integral.found.size;
  if (!isfinite(integral.found.size))
    return refuse(
        ctx, "The load of the %s is NaN or infinite. Correct its ValueArray, or use other units.",
        name.text);
  if (integral.found.on_free_unknowns < 1e-6 * integral.found.size)
    warn(ctx,
         "The %s acts only on held nodes, so it deforms nothing. Move it away from the "
         "supports.",
         name.text);
  return check_in_plane(ctx, self->space, integral.found.across, integral.found.size, NULL,
                        where->index);
}

typedef struct body_load {
  const elastic_model *model;
  const arete_values *of_sources; /* may be NULL */
  const vec3 *of_nodes;           /* may be NULL */
  vec3 per_mass;                  /* along the space's axes */
} body_load;

static vec3 given_force(const body_load *load, int32_t element, int32_t node) {
  const fem_space *space = load->model->space;
  return to_space_axes(space,
                       load->of_sources
                           ? read_tuple(load->of_sources, space->methods->source(space, element), 3)
                       : load->of_nodes ? load->of_nodes[node]
                                        : make3(0, 0, 0));
}

static void find_body_force(const void *source, int32_t element, int count, vec3 *density) {
  const body_load *load = source;
  const fem_space *space = load->model->space;
  const vec3 weight =
      scale3(load->model->materials.rows[label_of(space, element)].density, load->per_mass);
  for (int k = 0; k < count; k++)
    density[k] =
        k == 0 || load->of_nodes
            ? add3(weight, given_force(load, element, nodes_of(&space->elements, element)[k]))
            : density[0];
}

static bool check_given_forces(context *ctx, const body_load *load) {
  const fem_space *space = load->model->space;
  double across = 0, largest = 0;
  bool finite = true;
  const int32_t count = load->of_nodes ? space->elements.node_count : space->elements.count;
#pragma omp parallel for num_threads(span_team(ctx, count)) reduction(max : across, largest) \
    reduction(& : finite)
  for (int32_t item = 0; item < count; item++) {
    const vec3 force = given_force(load, item, item);
    finite &= finite3(force);
    across = greater(across, fabs(force.z));
    largest = greater(largest, length3(force));
  }
  if (!finite)
    return refuse(ctx, "BodyForceArray is NaN or infinite inside the solid. Correct those values.");
  return check_in_plane(ctx, space, across, largest, "BodyForceArray", -1);
}

static bool apply_body_forces(context *ctx, const arete_solid *solid, const elastic_model *self) {
  const fem_space *space = self->space;
  const bool given = solid->body_forces.data,
             at_points = given && solid->mesh && solid->body_forces_at_points;
  const body_load load = {
      self, given && !at_points ? &solid->body_forces : NULL,
      at_points ? space->methods->interpolate(ctx, space, solid, &solid->body_forces, 3) : NULL,
      to_space_axes(space, from_doubles(self->options->gravity))};
  if (failed(ctx) ||
      !check_in_plane(ctx, space, load.per_mass.z, length3(load.per_mass), "Gravity", -1) ||
      (given && !check_given_forces(ctx, &load)))
    return false;
  /* In motion the weight lies where the mass does, so that a falling body is free of stress. */
  if (given || length3(load.per_mass) > 0)
    integrate_over_volume(ctx, space, find_body_force, &load,
                          self->options->analysis == ARETE_DYNAMIC, self->loads.force);
  release(ctx, (void *)load.of_nodes);
  return true;
}

vector lump_masses(context *ctx, const elastic_model *self) {
  const vector masses = new_vector(ctx, unknown_count(self->space), DOUBLE);
  if (masses.data)
    integrate_over_volume(ctx, self->space, find_body_force,
                          &(body_load){self, NULL, NULL, make3(1, 1, 1)}, true, masses);
  complete_integrals(ctx, self->space, masses);
  return masses;
}

/* The set-up has left the boundary open, and the first values in the constraints. */
static bool reopen_boundary(context *ctx, elastic_model *self) {
  const arete_solid *solid = self->boundary.solid;
  bool moves = false;
  for (int index = 0; index < solid->condition_count; index++)
    moves |= solid->conditions[index].type == ARETE_DISPLACEMENT;
  dirichlet_marks marks = {0};
  if ((!self->space->boundary->open || self->space->boundary->open(ctx, &self->boundary)) &&
      moves && mark_dirichlet(ctx, &self->boundary, &marks, self->reports))
    take_marked_values(ctx, self->space, &marks, &self->constraints);
  release_marks(ctx, &marks);
  return !failed(ctx);
}

static void report_dirichlet(context *ctx, int index, dirichlet_report report) {
  if (report.selected == 0)
    warn(ctx, "The %s selects no node of the solid and has no effect. Move or enlarge its region.",
         name_condition(index).text);
  if (report.overridden > 0)
    warn(ctx,
         "The %s overrides an earlier support at %" PRId64
         " nodes. Separate their regions if that is not meant.",
         name_condition(index).text, report.overridden);
}

static bool is_load(const arete_condition *condition) {
  if (condition->type == ARETE_FIXED || condition->type == ARETE_SLIDING)
    return false;
  return has_values(condition) ||
         (condition->type == ARETE_PRESSURE ? condition->pressure != 0
                                            : length3(from_doubles(condition->vector)) > 0);
}

static bool has_mechanical_loads(const arete_solid *solid,
                                 const arete_elasticity_options *options) {
  bool loaded = solid->body_forces.data || length3(from_doubles(options->gravity)) > 0;
  for (int index = 0; index < solid->condition_count; index++)
    loaded |= is_load(&solid->conditions[index]);
  return loaded;
}

static bool report_no_loads(context *ctx, const arete_solid *solid, arete_analysis analysis) {
  if (analysis == ARETE_BUCKLING)
    return refuse(ctx, "Buckling finds a factor of the loads, and nothing loads the solid. Add a "
                       "load, a displacement, Gravity or a TemperatureChange that is not 0.");
  if (analysis == ARETE_STATIC && !has_supports(solid))
    return refuse(ctx, "Nothing holds the solid, and nothing loads it. Put a BoundaryCondition "
                       "upstream for each support and load.");
  warn(ctx, "Nothing loads the solid, so it does not deform. Add a load, a displacement or Gravity "
            "that is not 0. Conditions belong after filters that merge parts, which keep only the "
            "first part's.");
  return true;
}

static void release_loads(context *ctx, const load_case *self) {
  RELEASE(ctx, self->total, self->last, self->expansion.of_label, self->expansion.of_nodes,
          self->expansion.of_elements);
  release_vector(ctx, self->force);
  release_follower(ctx, &self->follower);
}

bool apply_loads(context *ctx, const arete_solid *given, elastic_model *self) {
  const arete_solid *solid = self->boundary.solid = local_solid(self->distribution, given);
  const fem_space *space = self->space;
  const bool takes_loads = self->options->analysis != ARETE_MODAL;
  if (self->loads.total && !reopen_boundary(ctx, self))
    return false;
  release_loads(ctx, &self->loads);
  self->loads = (load_case){new_vector(ctx, unknown_count(space), DOUBLE),
                            NEW_ZEROED(ctx, resultant, solid->condition_count),
                            .last = NEW_UNSET(ctx, int16_t, space->elements.node_count)};
  for (int index = 0; index < solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    if (is_dirichlet(&solid->conditions[index]))
      report_dirichlet(ctx, index, self->reports[index]);
    else if (takes_loads && begin_selecting(ctx, &self->boundary, index, &where))
      apply_traction(ctx, &where, self);
    end_selecting(ctx, &where);
  }
  if (self->options->analysis == ARETE_BUCKLING && !failed(ctx))
    let_pressures_follow(ctx, self);
  if (space->boundary->close)
    space->boundary->close(ctx, &self->boundary);
  if (failed(ctx) || !takes_loads)
    return !failed(ctx);
  if (!complete_last_conditions(ctx, space, self->loads.last) ||
      !finish_followers(ctx, space, &self->loads.follower) || !apply_body_forces(ctx, solid, self))
    return false;
  complete_integrals(ctx, space, self->loads.force);
  self->loads.is_mechanical = has_mechanical_loads(given, self->options);
  const double doubt = self->loads.doubt > 0 ? self->loads.doubt / self->loads.size : 0;
  /* Heat comes last. Its forces are in balance, and so large that they would hide others. */
  return !failed(ctx) &&
         (self->loads.is_mechanical || is_heated(given, self->options) ||
          report_no_loads(ctx, given, self->options->analysis)) &&
         balance_load(ctx, space, &self->modes, doubt, self->loads.force) &&
         (!is_heated(solid, self->options) || apply_heating(ctx, solid, self));
}
