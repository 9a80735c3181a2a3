#include "Core/joined_lists.h"
#include "Fem/Voxels/boundary.h"
#include "Fem/neumann.h"
#include "Geometry/inside.h"

#include <string.h>

/* Whether a condition acts through the boundary's facets, and not on the nodes in a region. */
static bool acts_on_facets(const arete_solid *solid, const arete_condition *condition) {
  return !holds_axes(condition) || condition->region == ARETE_REGION_FACE ||
         (solid->surface && (condition->region == ARETE_REGION_ARRAY || has_values(condition)));
}

static bool needs_normals(const arete_condition *condition) {
  return condition->type == ARETE_PRESSURE || needs_smooth_normals(condition);
}

static bool open_boundary(context *ctx, selector *where) {
  const arete_solid *solid = where->solid;
  const voxel_space *space = voxels_of(where->space);
  bool facets = false, normals = false, points = false;
  for (int index = 0; index < solid->condition_count; index++) {
    const arete_condition *c = &solid->conditions[index];
    facets |= acts_on_facets(solid, c);
    normals |= needs_normals(c);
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

static bool choose_facets(context *ctx, selector *where) {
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
static bool selects_facet(const selector *where, int64_t i) {
  const voxel_space *space = voxels_of(where->space);
  const facet *at = (const facet *)where->outer->facets.items + i;
  return where->chosen ? where->chosen[i]
                       : selects_position(where, from_grid(space, at->position),
                                          where->loose * space->level.spacing.at[where->side_axis]);
}

static bool prepare_selector(context *ctx, selector *where) {
  if (!choose_facets(ctx, where) || !where->solid->image ||
      !needs_smooth_normals(where->region.condition))
    return !failed(ctx);
  list selected = {0};
  LIST_ITEMS_WHERE(ctx, where->outer->facets.count, i, selects_facet(where, i), &selected);
  where->normals = smooth_normals(ctx, voxels_of(where->space), &where->outer->facets, &selected);
  release(ctx, selected.items);
  return !failed(ctx);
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

static bool selects_place(const selector *where, const int32_t place[3]) {
  const arete_condition *condition = where->region.condition;
  const voxel_space *space = voxels_of(where->space);
  if (condition->region != ARETE_REGION_ARRAY)
    return selects_position(where, from_grid(space, place_of(place)), 0);
  const point_blend blend = blend_at_node(where->solid, space, place);
  return count_marked(&condition->region_array, &blend) > 0;
}

static bool selects_node(const selector *where, int32_t node) {
  return selects_place(where, voxels_of(where->space)->node_place[node]);
}

/* A support takes the nearest nodes only: all those of the cut cells would hold a layer a whole
 * cell deep. */
static void keep_nearest_nodes(boundary_point *at) {
  double largest = 0;
  for (int corner = 0; corner < 8; corner++)
    largest = greater(largest, at->shape[corner]);
  for (int corner = 0; corner < 8; corner++)
    at->shape[corner] = at->shape[corner] > 0.999 * largest ? at->shape[corner] : 0;
}

static bool find_point(const selector *where, int64_t i, boundary_point *found, bool *is_own) {
  const arete_condition *condition = where->region.condition;
  const voxel_space *space = voxels_of(where->space);
  const facet *at = (const facet *)where->outer->facets.items + i;
  if (!selects_facet(where, i))
    return false;
  const location place = locate(space, at->position);
  *found = (boundary_point){.element = place.element,
                            .area = at->area,
                            .position = from_grid(space, at->position),
                            .count = 8};
  *is_own = place.is_own;
  memcpy(found->node, place.node, sizeof place.node);
  memcpy(found->shape, place.shape, sizeof place.shape);
  if (is_dirichlet(condition))
    keep_nearest_nodes(found);
  if (needs_normals(condition))
    found->normal = outward_normal(space, where->outer, at);
  if (condition->type == ARETE_PRESSURE)
    find_voxel_slopes(space, place.local, found->slope);
  /* The steps have more area than the face that they stand for. */
  if (where->normals && dot3(where->normals[i], found->normal) > 0) {
    found->area *= dot3(where->normals[i], found->normal);
    found->normal = where->normals[i];
  }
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
  boundary_point at = {.element = place.element,
                       .area = 1,
                       .position = from_grid(voxels_of(where->space), position),
                       .value = value,
                       .count = 8};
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

/* The one that begins at a node, if it is exposed, this rank's, and held at all its corners. */
static void count_held_face(const selector *where, const int32_t place[3], int axis,
                            boundary_integral *integral) {
  const voxel_space *space = voxels_of(where->space);
  int32_t cell[3] = {place[0], place[1], place[2]};
  const bool above = is_solid(space, cell[0], cell[1], cell[2]);
  cell[axis]--;
  if (above == is_solid(space, cell[0], cell[1], cell[2]))
    return;
  cell[axis] += above;
  bool held = extent_has(&space->level.own, cell[0], cell[1], cell[2]);
  for (int k = 1; held && k < 4; k++) {
    int32_t corner[3] = {place[0], place[1], place[2]};
    corner[(axis + 1) % 3] += k & 1;
    corner[(axis + 2) % 3] += k >> 1;
    held = selects_place(where, corner);
  }
  vec3 centre = add3(place_of(place), make3(0.5, 0.5, 0.5));
  centre.at[axis] -= 0.5;
  if (held)
    count_boundary_point(
        integral, &(boundary_point){.area = cell_volume(space) / grid_spacing(&space->grid, axis),
                                    .position = from_grid(space, centre)});
}

/* Without a list of all facets, which a porous solid has millions of. */
static void visit_held_faces(const selector *where, boundary_integral *integral) {
  const voxel_space *space = voxels_of(where->space);
  const int64_t nodes = space->level.node_count;
  struct boundary_sums found[MOST_SPANS];
  FOR_EACH_SPAN (integral->ctx, nodes, span) {
    boundary_integral own = *integral;
    own.found = (struct boundary_sums){0};
    FOR_IN_SPAN (nodes, span, node)
      for (int axis = selects_node(where, (int32_t)node) ? 0 : 3; axis < 3; axis++)
        count_held_face(where, space->node_place[node], axis, &own);
    found[span] = own.found;
  }
  for (int span = 0; span < span_count(nodes); span++)
    add_boundary_sums(integral, &found[span]);
}

static void visit_faces(const selector *where, struct boundary_integral *integral) {
  const arete_condition *load = where->region.condition;
  if (!acts_on_facets(where->solid, load)) {
    visit_held_faces(where, integral);
    return;
  }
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

static void constrain_at_facets(const selector *where, struct constraining *constraining) {
  boundary_point at;
  bool is_own;
  for (int64_t i = 0; i < where->outer->facets.count; i++) {
    if (!find_point(where, i, &at, &is_own))
      continue;
    for (int corner = 0; corner < 8; corner++)
      if (at.node[corner] >= 0 && at.shape[corner] > 0)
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
                                         visit_nodes, .visit_faces = visit_faces};
