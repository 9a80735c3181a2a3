#include "Core/disjoint_sets.h"
#include "Geometry/triangle_tree.h"
#include "MedialAxis/openings.h"

/* Of the area of the part that they close: one cap, and all of them. A sheet's is as large as it.
 */
static const double largest_cap = 0.4, all_caps = 0.7;
/* Of an edge's length: the widest gap that is a seam. */
static const double widest_seam = 0.05;

typedef struct hole {
  opening shape;
  double rim;
  int32_t part, centre; /* its vertex, or -1 if it stays open */
} hole;

static double distance_to_edge(const triangle_mesh *mesh, int32_t edge, vec3 point) {
  const vec3 along = edge_vector(mesh, edge), offset = sub3(point, corner_position(mesh, edge));
  return distance3(offset,
                   scale3(lesser(greater(dot3(offset, along) / dot3(along, along), 0), 1), along));
}

static vec3 middle_of(const triangle_mesh *mesh, int32_t edge) {
  return add_scaled3(corner_position(mesh, edge), 0.5, edge_vector(mesh, edge));
}

typedef struct seam_search {
  const triangle_mesh *mesh;
  int32_t edge;
  vec3 middle;
  double gap;
  bool found;
} seam_search;

static void try_border(void *user, int32_t triangle) {
  seam_search *self = user;
  for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++)
    self->found |= triangle != self->edge / 3 && self->mesh->twin[edge] == BORDER &&
                   distance_to_edge(self->mesh, edge, self->middle) <= self->gap;
}

static bool is_seam(const triangle_tree *tree, int32_t edge) {
  seam_search search = {tree->mesh, edge, middle_of(tree->mesh, edge),
                        widest_seam * edge_length(tree->mesh, edge), false};
  const vec3 gap = make3(search.gap, search.gap, search.gap);
  visit_triangles(tree, (bounds){sub3(search.middle, gap), add3(search.middle, gap)}, try_border,
                  &search);
  return search.found;
}

/* The border edges that no other one runs along. */
static int32_t *list_rims(context *ctx, const triangle_mesh *mesh, int32_t *count) {
  const int32_t edges = 3 * mesh->triangle_count;
  bool has_border = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(| : has_border)
  for (int32_t edge = 0; edge < edges; edge++)
    has_border |= mesh->twin[edge] == BORDER;
  triangle_tree tree;
  int32_t *number = has_border ? NEW(ctx, int32_t, edges) : NULL;
  if (!number || !build_triangle_tree(ctx, mesh, &tree))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int32_t edge = 0; edge < edges; edge++)
    number[edge] = mesh->twin[edge] == BORDER && !is_seam(&tree, edge);
  *count = number_marked(ctx, number, edges);
  int32_t *rims = NEW(ctx, int32_t, *count);
  PARALLEL_FOR(ctx)
  for (int32_t edge = 0; edge < edges; edge++)
    if (rims && number[edge] >= 0)
      rims[number[edge]] = edge;
  RELEASE(ctx, number, tree.order, tree.box);
  return rims;
}

/* Sets the part of each vertex, and gives the area of each part. */
static double *measure_parts(context *ctx, const triangle_mesh *mesh, int32_t *part) {
  PARALLEL_FOR(ctx)
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (mesh->vertex[edge] >= 0)
      join_sets_atomically(part, mesh->vertex[edge], mesh->vertex[next_corner(edge)]);
  const int32_t count = number_sets(ctx, part, mesh->vertex_count);
  double *area = NEW_ZEROED(ctx, double, count),
         *at_vertex = NEW_ZEROED(ctx, double, mesh->vertex_count);
  groups members;
  if (!area || !at_vertex || !group_by_key(ctx, part, mesh->vertex_count, count, &members))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    EACH_CORNER (corner, mesh, vertex) {
      at_vertex[vertex] += length3(area_vector(mesh, corner / 3)) / 3;
    }
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < count; index++)
    for (int32_t at = members.start[index]; at < members.start[index + 1]; at++)
      area[index] += at_vertex[members.items[at]];
  RELEASE(ctx, at_vertex, members.start, members.items);
  return area;
}

static void measure_holes(const triangle_mesh *mesh, const int32_t *rims, int32_t count,
                          const int32_t *hole_at, hole *holes) {
  for (int32_t i = 0; i < count; i++) {
    hole *own = &holes[hole_at[mesh->vertex[rims[i]]]];
    const double length = edge_length(mesh, rims[i]);
    own->rim += length;
    own->shape.centre = add_scaled3(own->shape.centre, length / own->rim,
                                    sub3(middle_of(mesh, rims[i]), own->shape.centre));
    own->shape.radius = INFINITY;
  }
  for (int32_t i = 0; i < count; i++) {
    opening *own = &holes[hole_at[mesh->vertex[rims[i]]]].shape;
    const vec3 normal = scale3(
        0.5, cross3(edge_vector(mesh, rims[i]), sub3(own->centre, corner_position(mesh, rims[i]))));
    own->area += length3(normal);
    own->normal = add_scaled3(own->normal, dot3(own->normal, normal) < 0 ? -1 : 1, normal);
    own->extent = greater(own->extent, distance3(corner_position(mesh, rims[i]), own->centre));
    own->radius = lesser(own->radius, distance_to_edge(mesh, rims[i], own->centre));
  }
}

static bool add_fans(context *ctx, triangle_mesh *mesh, const int32_t *rims, int32_t count,
                     const int32_t *hole_at, const hole *holes, const list *openings) {
  if (3 * ((int64_t)mesh->triangle_count + count) > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The surface has too many triangles. Apply Decimate first.");
  vec3 *position =
      copy_with_room(ctx, mesh->position, mesh->vertex_count, openings->count, sizeof(vec3));
  int32_t *vertex =
      copy_with_room(ctx, mesh->vertex, mesh->triangle_count, count, 3 * sizeof(int32_t));
  if (!position || !vertex)
    return false;
  for (int64_t i = 0; i < openings->count; i++)
    position[mesh->vertex_count++] = ((const opening *)openings->items)[i].centre;
  for (int32_t i = 0; i < count; i++) {
    const int32_t fan[3] = {vertex[next_corner(rims[i])], vertex[rims[i]],
                            holes[hole_at[vertex[rims[i]]]].centre};
    if (fan[2] >= 0)
      memcpy(vertex + 3 * (int64_t)mesh->triangle_count++, fan, sizeof fan);
  }
  RELEASE(ctx, mesh->position, mesh->vertex, mesh->twin);
  mesh->position = position;
  mesh->vertex = vertex;
  mesh->twin = NULL;
  return connect_triangles(ctx, mesh);
}

bool cap_holes(context *ctx, triangle_mesh *mesh, list *openings, bool *has_sheets) {
  int32_t count = 0;
  int32_t *rims = list_rims(ctx, mesh, &count);
  if (failed(ctx) || count == 0)
    return !failed(ctx);
  int32_t *hole_at = NEW_UNSET(ctx, int32_t, mesh->vertex_count),
          *part = new_sets(ctx, mesh->vertex_count);
  double *area = hole_at && part ? measure_parts(ctx, mesh, part) : NULL;
  if (!area)
    return false;
  for (int32_t i = 0; i < count; i++) {
    const int32_t ends[2] = {mesh->vertex[rims[i]], mesh->vertex[next_corner(rims[i])]};
    for (int k = 0; k < 2; k++)
      hole_at[ends[k]] = hole_at[ends[k]] < 0 ? ends[k] : hole_at[ends[k]];
    join_sets(hole_at, ends[0], ends[1]);
  }
  const int32_t hole_count = number_sets(ctx, hole_at, mesh->vertex_count);
  hole *holes = NEW_ZEROED(ctx, hole, hole_count);
  double *capped = NEW_ZEROED(ctx, double, mesh->vertex_count);
  if (!holes || !capped)
    return false;
  measure_holes(mesh, rims, count, hole_at, holes);
  for (int32_t i = 0; i < count; i++)
    holes[hole_at[mesh->vertex[rims[i]]]].part = part[mesh->vertex[rims[i]]];
  for (int32_t i = 0; i < hole_count; i++)
    capped[holes[i].part] += holes[i].shape.area;
  for (hole *own = holes; own < holes + hole_count; own++) {
    const bool is_hole = own->shape.area <= largest_cap * area[own->part] &&
                         capped[own->part] <= all_caps * area[own->part];
    own->centre = is_hole ? mesh->vertex_count + (int32_t)openings->count : -1;
    *has_sheets |= !is_hole;
    if (is_hole && !PUSH(ctx, openings, opening, own->shape))
      return false;
  }
  if (openings->count > 0 && !add_fans(ctx, mesh, rims, count, hole_at, holes, openings))
    return false;
  RELEASE(ctx, rims, hole_at, part, area, holes, capped);
  return true;
}
