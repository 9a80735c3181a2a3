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

static bool has_fields_at_samples(const selector *where) {
  return where->solid->image && !where->solid->fields_at_corners;
}

static vec3 value_at_samples(const selector *where, vec3 position) {
  const arete_condition *condition = where->region.condition;
  return value_between_samples(voxels_of(where->space), &condition->value_array,
                               value_count(condition), position);
}

/* For images. */
static vec3 value_at_node(const selector *where, int32_t node) {
  const arete_condition *condition = where->region.condition;
  const voxel_space *space = voxels_of(where->space);
  if (!has_values(condition))
    return make3(0, 0, 0);
  if (has_fields_at_samples(where))
    return value_at_samples(where, place_of(space->node_place[node]));
  const point_blend blend = blend_at_node(where->solid, space, space->node_place[node]);
  return blended_value(&condition->value_array, value_count(condition), &blend);
}

static bool selects_node(const selector *where, int32_t node) {
  const arete_condition *condition = where->region.condition;
  const voxel_space *space = voxels_of(where->space);
  if (condition->region != ARETE_REGION_ARRAY)
    return selects_position(where, from_grid(space, place_of(space->node_place[node])), 0);
  const point_blend blend = blend_at_node(where->solid, space, space->node_place[node]);
  return count_marked(&condition->region_array, &blend) > 0;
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
  if (has_values(condition) && has_fields_at_samples(where)) {
    found->value = value_at_samples(where, at->position);
  } else if (has_values(condition)) {
    const point_blend blend = blend_at_facet(where->solid, space, where->outer, at);
    found->value = blended_value(&condition->value_array, value_count(condition), &blend);
  }
  return true;
}

/* Each position is one rank's to load, and its element has it as a corner or as its centre. */
static void load_position(const selector *where, vec3 position, vec3 value,
                          struct boundary_integral *integral) {
  const location place = locate(voxels_of(where->space), position);
  boundary_point at = {.element = place.element, .area = 1, .value = value, .count = 8};
  memcpy(at.node, place.node, sizeof place.node);
  memcpy(at.shape, place.shape, sizeof place.shape);
  if (place.is_own)
    add_boundary_point(integral, &at);
}

/* A force whose region holds no face of an image is shared among the nodes and samples in it. */
static void visit_points(const selector *where, struct boundary_integral *integral) {
  const arete_condition *force = where->region.condition;
  const voxel_space *space = voxels_of(where->space);
  const bool by_array = force->region == ARETE_REGION_ARRAY,
             at_samples = has_fields_at_samples(where);
  for (int32_t node = 0; !(by_array && at_samples) && node < space->level.node_count; node++)
    if (selects_node(where, node))
      load_position(where, place_of(space->node_place[node]), value_at_node(where, node), integral);
  for (int32_t element = 0; at_samples && element < space->level.element_count; element++) {
    const vec3 centre = add3(place_of(space->level.cell[element]), make3(0.5, 0.5, 0.5));
    const point_blend own = {1, {sample_of(space, element)}, {1}};
    if (by_array ? count_marked(&force->region_array, &own) > 0
                 : selects_position(where, from_grid(space, centre), 0))
      load_position(where, centre,
                    has_values(force) ? blended_value(&force->value_array, 3, &own)
                                      : make3(0, 0, 0),
                    integral);
  }
}

static void visit_faces(const selector *where, struct boundary_integral *integral) {
  const arete_condition *load = where->region.condition;
  if (where->loose && where->solid->image && load->type == ARETE_FORCE &&
      load->region != ARETE_REGION_SIDE && load->region != ARETE_REGION_FACE) {
    visit_points(where, integral);
    return;
  }
  boundary_point at;
  bool is_own;
  for (int64_t i = 0; i < where->outer->facets.count; i++)
    if (find_point(where, i, &at, &is_own) && is_own)
      add_boundary_point(integral, &at);
}

static void constrain_in_region(const selector *where, struct constraining *constraining,
                                int32_t first, int32_t end) {
  for (int32_t node = first; node < end; node++)
    if (selects_node(where, node))
      constrain_node(constraining, node, value_at_node(where, node));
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
        constrain_node(constraining, at.node[corner],
                       where->solid->image ? value_at_node(where, at.node[corner]) : at.value);
  }
}

static void visit_nodes(const selector *where, struct constraining *constraining) {
  if (acts_on_facets(where->solid, where->region.condition))
    constrain_at_facets(where, constraining);
  else
    constrain_in_spans(constraining, constrain_in_region);
}

const boundary_methods voxel_boundary = {open_boundary, close_boundary, prepare_selector,
                                         visit_nodes, visit_faces};
