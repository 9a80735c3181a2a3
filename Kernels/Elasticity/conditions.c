#include "Elasticity/conditions.h"
#include "Elasticity/facets.h"
#include "Elasticity/regions.h"

#include <inttypes.h>

/* In cells. It covers coordinates that were stored as float. */
static const double tolerance = 1e-4;

typedef struct selector {
  const voxel_model *model;
  region region;
  int side_axis;
  double side_plane, side_depth;
} selector;

/* A side is that of the whole solid, before loose parts are removed. On a turned image it is the
 * grid's side that faces most nearly that way. */
static selector select_by(const voxel_model *model, bounds extent,
                          const arete_condition *condition) {
  selector self = {model, prepare_region(condition, tolerance * model->unit), 0, 0, tolerance};
  if (condition->region == ARETE_REGION_SIDE) {
    vec3 outward = {0};
    outward.at[condition->side / 2] = condition->side % 2 ? 1 : -1;
    outward = to_grid_axes(model, outward);
    self.side_axis = largest_axis(outward);
    self.side_plane =
        (outward.at[self.side_axis] > 0 ? extent.upper : extent.lower).at[self.side_axis];
  }
  return self;
}

static inline bool selects(const selector *self, vec3 position) {
  if (self->region.condition->region == ARETE_REGION_SIDE)
    return fabs(position.at[self->side_axis] - self->side_plane) <= self->side_depth;
  return region_contains(&self->region, grid_to_world(&self->model->grid, position));
}

/* The grid's axes that a support holds, or 0 if its Axes do not run along the grid. */
static unsigned axes_in_grid(const voxel_model *model, const arete_condition *support) {
  unsigned held = 0;
  for (int axis = 0; axis < 3; axis++) {
    double share = 0;
    for (int world = 0; world < 3; world++)
      share += support->axes[world] * model->axis[axis].at[world] * model->axis[axis].at[world];
    if (share > 1e-9 && share < 1 - 1e-9)
      return 0;
    held |= (unsigned)(share > 0.5) << axis;
  }
  return held;
}

static void hold_nodes(context *ctx, const selector *where, int index, unsigned axes, bool report,
                       applied_conditions *applied) {
  const voxel_model *model = where->model;
  int64_t selected = 0, conflicts = 0;
#pragma omp parallel for num_threads(ctx->threads) reduction(+ : selected, conflicts)
  for (int64_t node = 0; node < model->level.node_count; node++) {
    if (!selects(where, place_of(model->node_place[node])))
      continue;
    bool conflict = false;
    for (int axis = 0; axis < 3; axis++)
      if (axes >> axis & 1) {
        int16_t *holder = &applied->holder[3 * node + axis];
        conflict |=
            *holder >= 0 && applied->value[*holder].at[axis] != applied->value[index].at[axis];
        *holder = (int16_t)index;
      }
    applied->held_axes[node] |= (uint8_t)axes;
    selected++;
    conflicts += conflict;
  }
  if (report && selected == 0)
    warn(ctx,
         "Condition %d selects no node of the solid and has no effect. Move or enlarge its region.",
         index);
  if (report && conflicts > 0)
    warn(ctx,
         "Condition %d overrides an earlier support at %" PRId64
         " nodes. Separate their regions if that is not meant.",
         index, conflicts);
}

static bool apply_supports(context *ctx, const arete_solid *solid, const voxel_model *model,
                           bounds extent, bool report, applied_conditions *applied) {
  release(ctx, applied->held_axes);
  release(ctx, applied->holder);
  applied->held_axes = NEW_ZEROED(ctx, uint8_t, model->level.node_count);
  applied->holder = NEW_UNSET(ctx, int16_t, 3 * (int64_t)model->level.node_count);
  if (!applied->held_axes || !applied->holder)
    return false;
  for (int index = 0; index < solid->condition_count; index++) {
    const arete_condition *condition = &solid->conditions[index];
    if (!is_support(condition))
      continue;
    const unsigned axes = axes_in_grid(model, condition);
    if (!axes)
      return refuse(ctx,
                    "Condition %d holds only some components, but the image is turned against the "
                    "world's axes. Set Axes to [1, 1, 1], or apply Resample To Image first.",
                    index);
    if (condition->type == ARETE_DISPLACEMENT)
      applied->value[index] = to_grid_axes(model, from_doubles(condition->vector));
    const selector where = select_by(model, extent, condition);
    hold_nodes(ctx, &where, index, axes, report, applied);
  }
  return true;
}

typedef struct loaded_area {
  double selected, kept, free;
} loaded_area;

/* Measures a load's area and, given a traction, adds its forces. */
static loaded_area spread_load(const selector *where, const list *facets, int index,
                               const vec3 *traction, applied_conditions *applied) {
  loaded_area area = {0};
  const facet *all = facets->items;
  for (int64_t i = 0; i < facets->count; i++) {
    if (!selects(where, all[i].position))
      continue;
    double shape[8];
    const int32_t element = locate(where->model, all[i].position, shape);
    area.selected += all[i].area;
    area.kept += element < 0 ? 0 : all[i].area;
    for (int corner = 0; traction && element >= 0 && corner < 8; corner++) {
      const int64_t node = where->model->level.node[element][corner];
      if (shape[corner] > 1e-9)
        applied->last_load[node] = (int16_t)index;
      for (int axis = 0; axis < 3; axis++) {
        ((double *)applied->force.data)[3 * node + axis] +=
            shape[corner] * all[i].area * traction->at[axis];
        if (traction->at[axis] != 0 && applied->holder[3 * node + axis] < 0)
          area.free += shape[corner] * all[i].area;
      }
    }
  }
  return area;
}

static bool apply_load(context *ctx, selector where, const list *facets, int index,
                       applied_conditions *applied) {
  const arete_condition *load = where.region.condition;
  loaded_area area = spread_load(&where, facets, index, NULL, applied);
  if (area.selected == 0 && load->region == ARETE_REGION_SIDE) {
    /* A rounded end has no face in the plane of its bound: load its outermost layer of cells. */
    where.side_depth = 1;
    area = spread_load(&where, facets, index, NULL, applied);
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
  const vec3 traction = scale3(load->type == ARETE_FORCE ? 1 / area.kept : 1,
                               to_grid_axes(where.model, from_doubles(load->vector)));
  area = spread_load(&where, facets, index, &traction, applied);
  applied->value[index] = scale3(area.kept, traction);
  if (length3(traction) > 0 && area.free < 1e-6 * area.kept)
    warn(ctx,
         "Condition %d acts only on held nodes, so it deforms nothing. Move it away from the "
         "supports.",
         index);
  return true;
}

static void add_weight(const voxel_level *level, const void *per_corner, void *force, int32_t first,
                       int32_t end) {
  for (int32_t element = first; element < end; element++)
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      ((double *)force)[3 * (int64_t)level->node[element][i / 3] + i % 3] +=
          level->stiffness[element] * ((const vec3 *)per_corner)->at[i % 3];
}

static bool list_held(context *ctx, const applied_conditions *applied, voxel_level *level) {
  list held = {0};
  for (int64_t unknown = 0; unknown < 3 * (int64_t)level->node_count; unknown++)
    if (applied->holder[unknown] >= 0) {
      int64_t *added = APPEND(ctx, &held, int64_t, 1);
      if (!added)
        return false;
      *added = unknown;
    }
  level->held = held.items;
  level->held_count = held.count;
  return true;
}

static bool keep_supported_parts(context *ctx, const arete_solid *solid, voxel_model *model,
                                 applied_conditions *applied) {
  const bounds extent = model->extent;
  if (!apply_supports(ctx, solid, model, extent, true, applied))
    return false;
  const int64_t removed = applied->removed_elements =
      remove_loose_parts(ctx, model, applied->held_axes);
  if (removed == model->level.element_count)
    return refuse(ctx, "Nothing holds the solid. Put a BoundaryCondition of Type Fixed or "
                       "Displacement upstream, with a region that touches it.");
  if (removed <= 0)
    return removed == 0;
  warn(ctx, "%" PRId64 " of %d elements are not connected to any support and were left out.",
       removed, model->level.element_count);
  return mesh_model(ctx, model) && apply_supports(ctx, solid, model, extent, false, applied);
}

bool apply_conditions(context *ctx, const arete_solid *solid,
                      const arete_elasticity_options *options, voxel_model *model,
                      applied_conditions *applied) {
  const bounds extent = model->extent;
  bool has_loads = false;
  for (int index = 0; index < solid->condition_count; index++)
    has_loads |= !is_support(&solid->conditions[index]);
  list facets = {0};
  *applied = (applied_conditions){.value = NEW_ZEROED(ctx, vec3, solid->condition_count)};
  if (!applied->value || (has_loads && !list_facets(ctx, model, &facets)) ||
      !keep_supported_parts(ctx, solid, model, applied))
    return false;
  applied->force = new_vector(ctx, 3 * (int64_t)model->level.node_count, DOUBLE);
  applied->last_load = NEW_UNSET(ctx, int16_t, model->level.node_count);
  if (!applied->last_load)
    return false;
  for (int index = 0; index < solid->condition_count; index++) {
    const arete_condition *condition = &solid->conditions[index];
    if (!is_support(condition) &&
        !apply_load(ctx, select_by(model, extent, condition), &facets, index, applied))
      return false;
  }
  release(ctx, facets.items);
  const vec3 weight = scale3(options->density * cell_volume(model) / 8,
                             to_grid_axes(model, from_doubles(options->gravity)));
  if (weight.x != 0 || weight.y != 0 || weight.z != 0)
    for_each_chunk(ctx, &model->level, add_weight, &weight, applied->force.data);
  return list_held(ctx, applied, &model->level);
}
