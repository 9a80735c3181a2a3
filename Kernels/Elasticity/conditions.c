#include "Elasticity/conditions.h"
#include "Mesh/outward.h"

#include <inttypes.h>

static bool apply_supports(context *ctx, const arete_solid *solid, const voxel_model *model,
                           const boundary *outer, bounds extent, bool report,
                           applied_conditions *applied) {
  const int64_t nodes = model->level.node_count;
  RELEASE(ctx, applied->held_axes, applied->holder, applied->prescribed);
  applied->held_axes = NEW_ZEROED(ctx, uint8_t, nodes);
  applied->holder = NEW_UNSET(ctx, int16_t, 3 * nodes);
  applied->prescribed = NEW(ctx, double, 3 * nodes);
  for (int index = 0; index < solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    if (is_support(&solid->conditions[index]) &&
        prepare_selector(ctx, solid, model, outer, extent, index, &where))
      apply_support(ctx, &where, index, report, applied);
    release(ctx, where.chosen);
  }
  return !failed(ctx);
}

bool list_held(context *ctx, const applied_conditions *applied, voxel_level *level) {
  list held = {0};
  for (int64_t unknown = 0; unknown < 3 * (int64_t)level->node_count; unknown++) {
    int64_t *added =
        applied->held_axes[unknown / 3] >> unknown % 3 & 1 ? APPEND(ctx, &held, int64_t, 1) : NULL;
    if (added)
      *added = unknown;
  }
  release(ctx, level->held);
  level->held = held.items;
  level->held_count = held.count;
  return !failed(ctx);
}

static bool keep_supported_parts(context *ctx, const arete_solid *solid, voxel_model *model,
                                 const boundary *outer, applied_conditions *applied) {
  const bounds extent = model->extent;
  if (!apply_supports(ctx, solid, model, outer, extent, true, applied))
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
  return mesh_model(ctx, model) && apply_supports(ctx, solid, model, outer, extent, false, applied);
}

static bool find_needed_boundary(context *ctx, const arete_solid *solid, const voxel_model *model,
                                 boundary *outer) {
  bool facets = false, normals = false, points = false;
  for (const arete_condition *c = solid->conditions; c < solid->conditions + solid->condition_count;
       c++) {
    facets |= acts_on_facets(solid, c);
    normals |= c->type == ARETE_PRESSURE;
    points |= c->region == ARETE_REGION_ARRAY || has_values(c);
  }
  triangle_mesh plain = {0};
  *outer = (boundary){
      .inward = normals && solid->surface ? find_inward_triangles(ctx, model->surface) : NULL};
  if (points && solid->surface && triangulate(ctx, solid->surface, &plain))
    outer->corner_point = plain.vertex;
  return !failed(ctx) && (!facets || list_facets(ctx, model, &outer->facets));
}

bool apply_conditions(context *ctx, const arete_solid *solid,
                      const arete_elasticity_options *options, voxel_model *model,
                      applied_conditions *applied) {
  const bounds extent = model->extent;
  boundary outer;
  *applied = (applied_conditions){.total = NEW_ZEROED(ctx, vec3, solid->condition_count)};
  if (!find_needed_boundary(ctx, solid, model, &outer) ||
      !keep_supported_parts(ctx, solid, model, &outer, applied))
    return false;
  applied->force = new_vector(ctx, 3 * (int64_t)model->level.node_count, DOUBLE);
  applied->last_load = NEW_UNSET(ctx, int16_t, model->level.node_count);
  for (int index = 0; index < solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    if (!is_support(&solid->conditions[index]) &&
        prepare_selector(ctx, solid, model, &outer, extent, index, &where))
      apply_load(ctx, where, index, applied);
    release(ctx, where.chosen);
  }
  RELEASE(ctx, outer.facets.items, outer.inward, outer.corner_point);
  return !failed(ctx) && apply_body_forces(ctx, solid, options, model, applied) &&
         list_held(ctx, applied, &model->level);
}
