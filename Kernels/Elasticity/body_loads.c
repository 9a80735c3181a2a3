#include "Elasticity/body_loads.h"

typedef struct body_load {
  const solid_model *model;
  const arete_values *of_sources; /* may be NULL */
  const vec3 *of_nodes;           /* may be NULL */
  vec3 per_mass;                  /* along the model's axes */
  bool lumped;
} body_load;

static vec3 given_force(const body_load *load, int32_t element, int32_t node) {
  if (load->of_sources)
    return read_tuple(load->of_sources, load->model->methods->source(load->model, element), 3);
  return load->of_nodes ? load->of_nodes[node] : make3(0, 0, 0);
}

static void add_body_forces(const void *source, void *force, int32_t first, int32_t end) {
  const body_load *load = source;
  const solid_model *model = load->model;
  for (int32_t element = first; element < end; element++) {
    const int32_t *node = nodes_of(&model->elements, element);
    const vec3 weight = scale3(material_in(model, element)->density, load->per_mass);
    double shares[MOST_ELEMENT_NODES];
    vec3 density = {0};
    model->methods->share_volume(model, element, load->lumped, shares);
    for (int k = 0, count = size_of_element(&model->elements, element); k < count; k++) {
      if (k == 0 || load->of_nodes)
        density = add3(weight, to_model_axes(model, given_force(load, element, node[k])));
      for (int axis = 0; axis < model->width; axis++)
        ((double *)force)[(int64_t)model->width * node[k] + axis] += shares[k] * density.at[axis];
    }
  }
}

static bool check_given_forces(context *ctx, const body_load *load) {
  const solid_model *model = load->model;
  double across = 0, largest = 0;
  for (int32_t item = 0;
       item < (load->of_nodes ? model->elements.node_count : model->elements.count); item++) {
    const vec3 force = to_model_axes(model, given_force(load, item, item));
    if (!finite3(force))
      return refuse(ctx,
                    "BodyForceArray is NaN or infinite inside the solid. Correct those values.");
    across = greater(across, fabs(force.z));
    largest = greater(largest, length3(force));
  }
  return check_in_plane(ctx, model, across, reduced(ctx, largest, ARETE_MAXIMUM), "BodyForceArray",
                        -1);
}

bool apply_body_forces(context *ctx, const arete_solid *solid,
                       const arete_elasticity_options *options, const solid_model *model,
                       applied_conditions *applied) {
  const bool given = solid->body_forces.data;
  /* In motion the weight lies where the mass does, so that a falling body is free of stress. */
  const body_load load = {model, given && !model->body_forces ? &solid->body_forces : NULL,
                          model->body_forces, to_model_axes(model, from_doubles(options->gravity)),
                          options->analysis == ARETE_DYNAMIC};
  if (!check_in_plane(ctx, model, load.per_mass.z, length3(load.per_mass), "Gravity", -1) ||
      (given && !check_given_forces(ctx, &load)))
    return false;
  if (given || length3(load.per_mass) > 0)
    model->methods->for_each_run(ctx, model, add_body_forces, &load, applied->force.data);
  sum_shared(ctx, model->halo, applied->force);
  return !failed(ctx);
}

vector lump_masses(context *ctx, const solid_model *model) {
  const vector masses = new_vector(ctx, unknown_count(model), DOUBLE);
  if (masses.data)
    model->methods->for_each_run(ctx, model, add_body_forces,
                                 &(body_load){model, NULL, NULL, make3(1, 1, 1), true},
                                 masses.data);
  sum_shared(ctx, model->halo, masses);
  return masses;
}
