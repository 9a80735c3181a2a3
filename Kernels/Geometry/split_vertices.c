#include "Core/joined_lists.h"
#include "Geometry/manifold.h"

/* The next corner at the same vertex, or BORDER. */
static int32_t turn_left(const triangle_mesh *mesh, int32_t corner) {
  return mesh->twin[previous_corner(corner)];
}

static int32_t first_of_fan(const triangle_mesh *mesh, int32_t start) {
  int32_t corner = start;
  while (mesh->twin[corner] >= 0 && (corner = next_corner(mesh->twin[corner])) != start) {
  }
  return corner;
}

static bool is_one_fan(const triangle_mesh *mesh, int32_t vertex) {
  int32_t left = valence_of(mesh, vertex);
  if (left == 0)
    return true;
  const int32_t start = mesh->corners.items[mesh->corners.start[vertex]];
  int32_t corner = start;
  do {
    left--;
    corner = turn_left(mesh, corner);
  } while (corner >= 0 && corner != start);
  for (int32_t at = start; corner < 0 && mesh->twin[at] >= 0; left--)
    at = next_corner(mesh->twin[at]);
  return left == 0;
}

/* The first fan keeps the vertex. */
static bool split_vertex(context *ctx, triangle_mesh *mesh, int32_t vertex, list *added) {
  const int32_t first = mesh->corners.start[vertex], end = mesh->corners.start[vertex + 1];
  for (int32_t at = first; at < end; at++)
    mesh->vertex[mesh->corners.items[at]] = -1;
  for (int32_t at = first; at < end; at++) {
    if (mesh->vertex[mesh->corners.items[at]] >= 0)
      continue;
    const int32_t own = at == first ? vertex : mesh->vertex_count + (int32_t)added->count;
    if (at > first && !PUSH(ctx, added, vec3, mesh->position[vertex]))
      return false;
    for (int32_t corner = first_of_fan(mesh, mesh->corners.items[at]);
         corner >= 0 && mesh->vertex[corner] < 0; corner = turn_left(mesh, corner))
      mesh->vertex[corner] = own;
  }
  return true;
}

bool split_vertices(context *ctx, triangle_mesh *mesh) {
  list pinched = {0}, added = {0};
  LIST_ITEMS_WHERE(ctx, mesh->vertex_count, vertex, !is_one_fan(mesh, (int32_t)vertex), &pinched);
  for (int64_t i = 0; i < pinched.count && !failed(ctx); i++)
    split_vertex(ctx, mesh, ((const int32_t *)pinched.items)[i], &added);
  release(ctx, pinched.items);
  if (added.count == 0 || failed(ctx))
    return !failed(ctx);
  vec3 *position =
      copy_with_room(ctx, mesh->position, mesh->vertex_count, added.count, sizeof *position);
  if (!position)
    return false;
  memcpy(position + mesh->vertex_count, added.items, (size_t)added.count * sizeof *position);
  RELEASE(ctx, mesh->position, added.items);
  mesh->position = position;
  mesh->vertex_count += (int32_t)added.count;
  return group_corners(ctx, mesh);
}
