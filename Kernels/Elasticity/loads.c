#include "Elasticity/conditions.h"

typedef struct loaded_area {
  double selected, kept;
  double carried,
      free; /* sums of the forces' sizes: on all nodes, and on those that are not held */
} loaded_area;

/* In the grid's axes. A total force is not yet divided by the area. */
static vec3 traction_at(const selector *where, const facet *at) {
  const arete_condition *load = where->region.condition;
  const bool pressure = load->type == ARETE_PRESSURE;
  vec3 value = pressure ? make3(load->pressure, 0, 0) : from_doubles(load->vector);
  if (has_values(load)) {
    const point_blend blend = blend_at_facet(where->solid, where->model, where->outer, at);
    value = blended_value(&load->value_array, pressure ? 1 : 3, &blend);
  }
  return pressure ? scale3(-value.x, outward_normal(where->model, where->outer, at))
                  : to_grid_axes(where->model, value);
}

/* Measures a load's area, and adds its forces times a factor. */
static loaded_area spread_load(const selector *where, int index, double factor,
                               applied_conditions *applied) {
  loaded_area area = {0};
  const facet *all = where->outer->facets.items;
  for (int64_t i = 0; i < where->outer->facets.count; i++) {
    if (!selects_facet(where, i))
      continue;
    double shape[8];
    const int32_t element = locate(where->model, all[i].position, shape);
    area.selected += all[i].area;
    area.kept += element < 0 ? 0 : all[i].area;
    if (element < 0 || factor == 0)
      continue;
    const vec3 force = scale3(factor * all[i].area, traction_at(where, &all[i]));
    applied->total[index] = add3(applied->total[index], force);
    for (int unknown = 0; unknown < BRICK_UNKNOWNS; unknown++) {
      const int64_t node = where->model->level.node[element][unknown / 3],
                    at = 3 * node + unknown % 3;
      const double share = shape[unknown / 3] * force.at[unknown % 3];
      if (shape[unknown / 3] > 1e-9)
        applied->last_load[node] = (int16_t)index;
      ((double *)applied->force.data)[at] += share;
      area.carried += fabs(share);
      area.free += applied->holder[at] < 0 ? fabs(share) : 0;
    }
  }
  return area;
}

bool apply_load(context *ctx, selector where, int index, applied_conditions *applied) {
  const arete_condition *load = where.region.condition;
  loaded_area area = spread_load(&where, index, 0, applied);
  if (area.selected == 0 && load->region == ARETE_REGION_SIDE) {
    /* A rounded end has no face in the plane of its bound: load its outermost layer of cells. */
    where.side_depth = 1;
    area = spread_load(&where, index, 0, applied);
  }
  if (area.selected == 0) {
    warn(ctx,
         "Condition %d selects no boundary face of the solid and has no effect. Move or enlarge "
         "its region.",
         index);
    return true;
  }
  if (area.kept < 0.95 * area.selected)
    return refuse(ctx,
                  "%.0f %% of the area of condition %d lies on parts that no support reaches. "
                  "Support those parts, or move the load.",
                  100 * (1 - area.kept / area.selected), index);
  area = spread_load(&where, index, load->type == ARETE_FORCE ? 1 / area.kept : 1, applied);
  if (!isfinite(area.carried))
    return refuse(
        ctx,
        "The load of condition %d is NaN or infinite. Correct its ValueArray, or use other units.",
        index);
  if (area.free < 1e-6 * area.carried)
    warn(ctx,
         "Condition %d acts only on held nodes, so it deforms nothing. Move it away from the "
         "supports.",
         index);
  return true;
}

typedef struct body_load {
  const voxel_model *model;
  const arete_values *per_volume; /* of each sample; may have no data */
  vec3 weight;
} body_load;

static void add_body_forces(const voxel_level *level, const void *source, void *force,
                            int32_t first, int32_t end) {
  const body_load *load = source;
  const double eighth = cell_volume(load->model) / 8;
  for (int32_t element = first; element < end; element++) {
    const vec3 own = load->per_volume->data
                         ? read_tuple(load->per_volume, sample_of(load->model, element), 3)
                         : make3(0, 0, 0);
    const vec3 share = scale3(eighth * fill_of(load->model, element),
                              to_grid_axes(load->model, add3(own, load->weight)));
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      ((double *)force)[3 * (int64_t)level->node[element][i / 3] + i % 3] += share.at[i % 3];
  }
}

bool apply_body_forces(context *ctx, const arete_solid *solid,
                       const arete_elasticity_options *options, const voxel_model *model,
                       applied_conditions *applied) {
  const body_load load = {model, &solid->body_forces,
                          scale3(options->density, from_doubles(options->gravity))};
  for (int32_t element = 0; solid->body_forces.data && element < model->level.element_count;
       element++)
    if (!finite3(read_tuple(&solid->body_forces, sample_of(model, element), 3)))
      return refuse(ctx,
                    "BodyForceArray is NaN or infinite inside the solid. Correct those values.");
  if (solid->body_forces.data || length3(load.weight) > 0)
    for_each_chunk(ctx, &model->level, add_body_forces, &load, applied->force.data);
  return true;
}
