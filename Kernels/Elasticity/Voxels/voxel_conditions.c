#include "Elasticity/Voxels/voxel_conditions.h"
#include "Elasticity/Voxels/faces.h"
#include "Elasticity/Voxels/point_arrays.h"
#include "Mesh/outward.h"

#include <string.h>

static const voxel_model *voxels_of(const selector *where) {
  return (const voxel_model *)where->model;
}

/* Whether a condition acts through the boundary's facets, and not on the nodes in a region. */
static bool acts_on_facets(const arete_solid *solid, const arete_condition *condition) {
  return !is_support(condition) || condition->region == ARETE_REGION_FACE ||
         (solid->surface && (condition->region == ARETE_REGION_ARRAY || has_values(condition)));
}

bool find_needed_boundary(context *ctx, const arete_solid *solid, voxel_model *model) {
  bool facets = false, normals = false, points = false;
  for (int index = 0; index < solid->condition_count; index++) {
    const arete_condition *c = &solid->conditions[index];
    facets |= acts_on_facets(solid, c);
    normals |= c->type == ARETE_PRESSURE;
    points |= c->region == ARETE_REGION_ARRAY || has_values(c);
  }
  triangle_mesh plain = {0};
  boundary *outer = model->outer = NEW_ZEROED(ctx, boundary, 1);
  if (outer && normals && solid->surface)
    outer->inward = find_inward_triangles(ctx, model->surface);
  if (outer && points && solid->surface && triangulate(ctx, solid->surface, &plain))
    outer->corner_point = plain.vertex;
  return outer && !failed(ctx) && (!facets || list_facets(ctx, model, &outer->facets));
}

void release_boundary(context *ctx, voxel_model *model) {
  RELEASE(ctx, model->outer->facets.items, model->outer->inward, model->outer->corner_point,
          model->outer);
}

bool prepare_voxel_selector(context *ctx, selector *where) {
  const arete_condition *condition = where->region.condition;
  const voxel_model *model = voxels_of(where);
  const boundary *outer = model->outer;
  if ((condition->region != ARETE_REGION_FACE && condition->region != ARETE_REGION_ARRAY) ||
      !acts_on_facets(where->solid, condition))
    return true;
  where->chosen = NEW_ZEROED(ctx, bool, outer->facets.count);
  if (!where->chosen)
    return false;
  if (condition->region == ARETE_REGION_FACE)
    return choose_face(ctx, model, outer, condition, where->chosen);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < outer->facets.count; i++) {
    const point_blend blend =
        blend_at_facet(where->solid, model, outer, (const facet *)outer->facets.items + i);
    where->chosen[i] = count_marked(&condition->region_array, &blend) == blend.count;
  }
  return true;
}

/* A loose side is the outermost layer of cells. */
static bool find_point(const selector *where, int64_t i, boundary_point *found, bool *is_own) {
  const arete_condition *condition = where->region.condition;
  const voxel_model *model = voxels_of(where);
  const facet *at = (const facet *)model->outer->facets.items + i;
  if (where->chosen ? !where->chosen[i]
                    : !selects_position(where, from_grid(model, at->position),
                                        where->loose * model->level.spacing.at[where->side_axis]))
    return false;
  const location place = locate(model, at->position);
  *found = (boundary_point){.element = place.element, .area = at->area, .count = 8};
  *is_own = place.is_own;
  memcpy(found->node, place.node, sizeof place.node);
  memcpy(found->shape, place.shape, sizeof place.shape);
  if (condition->type == ARETE_PRESSURE)
    found->normal = outward_normal(model, model->outer, at);
  if (has_values(condition)) {
    const point_blend blend = blend_at_facet(where->solid, model, model->outer, at);
    found->value = blended_value(&condition->value_array, value_count(condition), &blend);
  }
  return true;
}

void visit_voxel_load(const selector *where, struct loading *loading) {
  boundary_point at;
  bool is_own;
  for (int64_t i = 0; i < voxels_of(where)->outer->facets.count; i++)
    if (find_point(where, i, &at, &is_own) && is_own)
      load_point(loading, &at);
}

static void hold_nodes_in_region(const selector *where, struct holding *holding) {
  const voxel_model *model = voxels_of(where);
  const arete_condition *support = where->region.condition;
  const bool by_array = support->region == ARETE_REGION_ARRAY;
  for (int32_t node = 0; node < model->level.node_count; node++) {
    const int32_t *place = model->node_place[node];
    if (!by_array && !selects_position(where, from_grid(model, place_of(place)), 0))
      continue;
    const point_blend blend = by_array || has_values(support)
                                  ? blend_at_node(where->solid, model, place)
                                  : (point_blend){0};
    if (!by_array || count_marked(&support->region_array, &blend) > 0)
      hold_node(holding, node,
                has_values(support) ? blended_value(&support->value_array, 3, &blend)
                                    : make3(0, 0, 0));
  }
}

/* The nearest nodes only: all those of the cut cells would hold a layer a whole cell deep. */
static void hold_nodes_at_facets(const selector *where, struct holding *holding) {
  boundary_point at;
  bool is_own;
  for (int64_t i = 0; i < voxels_of(where)->outer->facets.count; i++) {
    if (!find_point(where, i, &at, &is_own))
      continue;
    double largest = 0;
    for (int corner = 0; corner < 8; corner++)
      largest = greater(largest, at.shape[corner]);
    for (int corner = 0; corner < 8; corner++)
      if (at.node[corner] >= 0 && at.shape[corner] > 0.999 * largest)
        hold_node(holding, at.node[corner], at.value);
  }
}

void visit_voxel_support(const selector *where, struct holding *holding) {
  (acts_on_facets(where->solid, where->region.condition) ? hold_nodes_at_facets
                                                         : hold_nodes_in_region)(where, holding);
}
