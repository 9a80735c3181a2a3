#include "Fem/Voxels/boundary.h"
#include "Geometry/inside.h"

#include <string.h>

/* Whether a condition acts through the boundary's facets, and not on the nodes in a region. */
static bool acts_on_facets(const arete_solid *solid, const arete_condition *condition) {
  return !is_dirichlet(condition) || condition->region == ARETE_REGION_FACE ||
         (solid->surface && (condition->region == ARETE_REGION_ARRAY || has_values(condition)));
}

static bool open_boundary(context *ctx, selector *where) {
  const arete_solid *solid = where->solid;
  const voxel_space *space = voxels_of(where->space);
  bool facets = false, normals = false, points = false;
  for (int index = 0; index < solid->condition_count; index++) {
    const arete_condition *c = &solid->conditions[index];
    facets |= acts_on_facets(solid, c);
    normals |= c->type == ARETE_PRESSURE;
    points |= c->region == ARETE_REGION_ARRAY || has_values(c);
  }
  triangle_mesh plain = {0};
  boundary *outer = where->outer = NEW_ZEROED(ctx, boundary, 1);
  if (outer && normals && solid->surface)
    outer->inward = find_inward_triangles(ctx, space->surface);
  if (outer && points && solid->surface && triangulate(ctx, solid->surface, &plain))
    outer->corner_point = plain.vertex;
  release(ctx, plain.first_triangle);
  return outer && !failed(ctx) && (!facets || list_facets(ctx, space, &outer->facets));
}

static void close_boundary(context *ctx, const selector *where) {
  RELEASE(ctx, where->outer->facets.items, where->outer->inward, where->outer->corner_point,
          where->outer);
}

static bool prepare_selector(context *ctx, selector *where) {
  const arete_condition *condition = where->region.condition;
  const voxel_space *space = voxels_of(where->space);
  const boundary *outer = where->outer;
  if ((condition->region != ARETE_REGION_FACE && condition->region != ARETE_REGION_ARRAY) ||
      !acts_on_facets(where->solid, condition))
    return true;
  where->chosen = NEW_ZEROED(ctx, bool, outer->facets.count);
  if (!where->chosen)
    return false;
  if (condition->region == ARETE_REGION_FACE)
    return choose_face(ctx, space, outer, condition, where->chosen);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < outer->facets.count; i++) {
    const point_blend blend =
        blend_at_facet(where->solid, space, outer, (const facet *)outer->facets.items + i);
    where->chosen[i] = count_marked(&condition->region_array, &blend) == blend.count;
  }
  return true;
}

/* A loose side is the outermost layer of cells. */
static bool find_point(const selector *where, int64_t i, boundary_point *found, bool *is_own) {
  const arete_condition *condition = where->region.condition;
  const voxel_space *space = voxels_of(where->space);
  const facet *at = (const facet *)where->outer->facets.items + i;
  if (where->chosen ? !where->chosen[i]
                    : !selects_position(where, from_grid(space, at->position),
                                        where->loose * space->level.spacing.at[where->side_axis]))
    return false;
  const location place = locate(space, at->position);
  *found = (boundary_point){.element = place.element, .area = at->area, .count = 8};
  *is_own = place.is_own;
  memcpy(found->node, place.node, sizeof place.node);
  memcpy(found->shape, place.shape, sizeof place.shape);
  if (condition->type == ARETE_PRESSURE)
    found->normal = outward_normal(space, where->outer, at);
  if (has_values(condition)) {
    const point_blend blend = blend_at_facet(where->solid, space, where->outer, at);
    found->value = blended_value(&condition->value_array, value_count(condition), &blend);
  }
  return true;
}

static void visit_faces(const selector *where, struct boundary_integral *integral) {
  boundary_point at;
  bool is_own;
  for (int64_t i = 0; i < where->outer->facets.count; i++)
    if (find_point(where, i, &at, &is_own) && is_own)
      add_boundary_point(integral, &at);
}

static void constrain_in_region(const selector *where, struct constraining *constraining) {
  const voxel_space *space = voxels_of(where->space);
  const arete_condition *dirichlet = where->region.condition;
  const bool by_array = dirichlet->region == ARETE_REGION_ARRAY;
  for (int32_t node = 0; node < space->level.node_count; node++) {
    const int32_t *place = space->node_place[node];
    if (!by_array && !selects_position(where, from_grid(space, place_of(place)), 0))
      continue;
    const point_blend blend = by_array || has_values(dirichlet)
                                  ? blend_at_node(where->solid, space, place)
                                  : (point_blend){0};
    if (!by_array || count_marked(&dirichlet->region_array, &blend) > 0)
      constrain_node(constraining, node,
                     has_values(dirichlet) ? blended_value(&dirichlet->value_array, 3, &blend)
                                           : make3(0, 0, 0));
  }
}

/* The nearest nodes only: all those of the cut cells would hold a layer a whole cell deep. */
static void constrain_at_facets(const selector *where, struct constraining *constraining) {
  boundary_point at;
  bool is_own;
  for (int64_t i = 0; i < where->outer->facets.count; i++) {
    if (!find_point(where, i, &at, &is_own))
      continue;
    double largest = 0;
    for (int corner = 0; corner < 8; corner++)
      largest = greater(largest, at.shape[corner]);
    for (int corner = 0; corner < 8; corner++)
      if (at.node[corner] >= 0 && at.shape[corner] > 0.999 * largest)
        constrain_node(constraining, at.node[corner], at.value);
  }
}

static void visit_nodes(const selector *where, struct constraining *constraining) {
  (acts_on_facets(where->solid, where->region.condition)
       ? constrain_at_facets
       : constrain_in_region)(where, constraining);
}

const boundary_methods voxel_boundary = {open_boundary, close_boundary, prepare_selector,
                                         visit_nodes, visit_faces};
