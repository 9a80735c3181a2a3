#include "Fem/Meshes/outer_faces.h"
#include "Geometry/smooth_face.h"

/* Every rank gets the whole boundary. Returns where its own triangles begin. */
static int64_t pool_boundary(context *ctx, const mesh_space *space, const int32_t *vertex_of,
                             list *positions, list *corners) {
  int64_t *numbers = number_items(ctx, space->base.halo->nodes),
          *first_vertex = rank_starts(ctx, positions->count),
          *first_corner = rank_starts(ctx, corners->count);
  list keys = {0};
  uint64_t *key = APPEND(ctx, &keys, uint64_t, positions->count);
  if (failed(ctx) || first_corner[rank_count(ctx)] > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The boundary is too large for a Face. Use another Region.");
  for (int64_t k = 0; k < 2 * (int64_t)space->base.elements.node_count; k++)
    if (vertex_of[k / 2] >= 0)
      key[vertex_of[k / 2] + k % 2] = (uint64_t)(2 * numbers[k / 2] + k % 2);
  int32_t *vertex = corners->items;
  for (int64_t k = 0; k < corners->count; k++)
    vertex[k] += vertex[k] < 0 ? 0 : (int32_t)first_vertex[own_rank(ctx)];
  if (!pool_items(ctx, positions, sizeof(vec3)) || !pool_items(ctx, &keys, sizeof *key) ||
      !pool_items(ctx, corners, sizeof *vertex))
    return 0;
  int32_t *same = first_with_key(ctx, keys.items, keys.count);
  vertex = corners->items;
  for (int64_t k = 0; same && k < corners->count; k++)
    vertex[k] = vertex[k] < 0 ? -1 : same[vertex[k]];
  const int64_t first = first_corner[own_rank(ctx)] / 3;
  RELEASE(ctx, numbers, first_vertex, first_corner, keys.items, same);
  return first;
}

/* Two triangles a face, so that the smooth face is found as on a surface. The edge of a flat mesh
 * is drawn out across its plane; each node has a vertex on either side for that. */
static bool triangulate_boundary(context *ctx, const mesh_space *space, triangle_mesh *mesh,
                                 int64_t *first_own) {
  int32_t *vertex_of = NEW_UNSET(ctx, int32_t, space->base.elements.node_count);
  list positions = {0}, corners = {0};
  for (outer_face face = {0}; vertex_of && next_outer_face(space, &face);) {
    int32_t v[4] = {0}, *added = APPEND(ctx, &corners, int32_t, 6);
    for (int k = 0; k < face.type->corner_count; k++) {
      vec3 *pair = vertex_of[face.node[k]] < 0 ? APPEND(ctx, &positions, vec3, 2) : NULL;
      for (int side = 0; pair && side < 2; side++) {
        const double across = space->base.components == 2 ? 2 * side - 1 : 0;
        pair[side] = to_world(
            &space->base, add3(finest_level(space)->position[face.node[k]], make3(0, 0, across)));
        vertex_of[face.node[k]] = (int32_t)positions.count - 2;
      }
      v[k] = vertex_of[face.node[k]];
    }
    if (failed(ctx))
      return false;
    v[2] = face.type->corner_count == 2 ? v[1] + 1 : v[2];
    v[3] = face.type->corner_count == 2 ? v[0] + 1 : v[face.type->corner_count - 1];
    for (int k = 0; k < 6; k++) {
      const int32_t triangle[3] = {v[0], v[1 + k / 3], v[2 + k / 3]};
      const bool sound =
          triangle[0] != triangle[1] && triangle[1] != triangle[2] && triangle[2] != triangle[0];
      added[k] = sound ? triangle[k % 3] : -1;
    }
  }
  *first_own =
      ctx->ranks && vertex_of ? pool_boundary(ctx, space, vertex_of, &positions, &corners) : 0;
  release(ctx, vertex_of);
  *mesh = (triangle_mesh){.vertex_count = (int32_t)positions.count,
                          .triangle_count = (int32_t)(corners.count / 3),
                          .position = positions.items,
                          .vertex = corners.items};
  return !failed(ctx) && connect_triangles(ctx, mesh);
}

bool choose_smooth_face(context *ctx, selector *where) {
  const mesh_space *space = mesh_of(where->space);
  const arete_condition *condition = where->region.condition;
  triangle_mesh mesh;
  int64_t first = 0;
  if (!triangulate_boundary(ctx, space, &mesh, &first))
    return false;
  bool *reached = where->chosen =
      find_picked_face(ctx, &mesh, from_doubles(condition->face_point), condition->feature_angle,
                       condition->stop_at_fillets);
  where->marked = NEW_ZEROED(ctx, bool, space->base.elements.node_count);
  for (outer_face face = {0}; reached && where->marked && next_outer_face(space, &face);) {
    const int64_t i = face.count - 1;
    where->chosen[i] = reached[first + 2 * i] || reached[first + 2 * i + 1];
    for (int k = 0; k < face.type->node_count; k++)
      where->marked[face.node[k]] |= where->chosen[i];
  }
  RELEASE(ctx, mesh.position, mesh.vertex, mesh.twin, mesh.corners.start, mesh.corners.items);
  return !failed(ctx) && reduce_shared(ctx, nodes_in(space->base.halo), where->marked, ARETE_UINT8,
                                       1, ARETE_MAXIMUM);
}
