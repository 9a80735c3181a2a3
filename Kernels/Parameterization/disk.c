#include "Parameterization/disk.h"
#include "Core/disjoint_sets.h"

#define NO_DISK "HarmonicParameterization needs a disk: one piece with one border and no handles. "

static bool has_triangles(const triangle_mesh *mesh, int32_t vertex) {
  return mesh->corners.start[vertex + 1] > mesh->corners.start[vertex];
}

static bool refuse_at(context *ctx, const char *fault, vec3 place) {
  return refuse(ctx, NO_DISK "This surface has %s at (%g, %g, %g). Remove the cells there.", fault,
                place.x, place.y, place.z);
}

/* Sets the next vertex along the border for each border vertex, and counts the border's edges. */
static bool link_border(context *ctx, const triangle_mesh *mesh, int32_t *next, int32_t *edges) {
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
    if (mesh->twin[edge] != BORDER)
      continue;
    if (next[mesh->vertex[edge]] >= 0)
      return refuse_at(ctx, "a border that touches itself", corner_position(mesh, edge));
    next[mesh->vertex[edge]] = mesh->vertex[next_corner(edge)];
    (*edges)++;
  }
  return true;
}

static bool check_edges(context *ctx, triangle_mesh *mesh) {
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (mesh->twin[edge] == NON_MANIFOLD)
      return refuse_at(ctx, "an edge shared by more than two triangles",
                       corner_position(mesh, edge));
  bool orientable = false;
  return orient_triangles(ctx, mesh, &orientable) &&
         (orientable ||
          refuse(ctx,
                 NO_DISK "This surface is one-sided, like a Moebius band. Cut it open with Clip."));
}

/* Counts the pieces, and vertices - edges + triangles. */
static bool measure_topology(context *ctx, const triangle_mesh *mesh, int32_t border_edges,
                             int32_t *pieces, int64_t *euler) {
  int32_t *sets = new_sets(ctx, mesh->vertex_count);
  if (!sets)
    return false;
  for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++)
    if (!is_collapsed(mesh, triangle)) {
      join_sets(sets, mesh->vertex[3 * triangle], mesh->vertex[3 * triangle + 1]);
      join_sets(sets, mesh->vertex[3 * triangle], mesh->vertex[3 * triangle + 2]);
    }
  const int64_t corners = mesh->corners.start[mesh->vertex_count];
  *euler = corners / 3 - (corners + border_edges) / 2;
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    *euler += has_triangles(mesh, vertex);
    *pieces += has_triangles(mesh, vertex) && sets[vertex] == vertex;
  }
  release(ctx, sets);
  return true;
}

/* Walks each loop once, unlinking it; keeps the first, and returns how many there are. */
static int32_t trace_loops(const triangle_mesh *mesh, int64_t point_count, int32_t *next,
                           border_loop *border) {
  int32_t loops = 0;
  for (int64_t point = 0; point < point_count; point++) {
    int32_t vertex = mesh->vertex_of_point[point];
    if (vertex < 0 || next[vertex] < 0)
      continue;
    for (loops++; next[vertex] >= 0;) {
      const int32_t following = next[vertex];
      if (loops == 1)
        border->vertices[border->length++] = vertex;
      next[vertex] = -1;
      vertex = following;
    }
  }
  return loops;
}

bool find_disk_border(context *ctx, triangle_mesh *mesh, int64_t point_count, border_loop *border) {
  int32_t *next = NEW_UNSET(ctx, int32_t, mesh->vertex_count), edges = 0, pieces = 0;
  int64_t euler = 0;
  if (!next || !check_edges(ctx, mesh) || !link_border(ctx, mesh, next, &edges) ||
      !measure_topology(ctx, mesh, edges, &pieces, &euler))
    return false;
  if (pieces == 0)
    return refuse(
        ctx,
        "The surface has no polygon with three distinct points. Use a surface with some area.");
  if (pieces > 1)
    return refuse(ctx, NO_DISK "This surface has %d pieces. Extract one with Connectivity.",
                  pieces);
  if (edges == 0)
    return refuse(ctx, NO_DISK
                  "This surface is closed. Cut it open with Clip, then apply Extract Surface.");
  *border = (border_loop){0, NEW(ctx, int32_t, edges)};
  if (!border->vertices)
    return false;
  const int32_t loops = trace_loops(mesh, point_count, next, border);
  release(ctx, next);
  if (loops > 1)
    return refuse(
        ctx, NO_DISK "This surface has %d borders. Fill its holes, or clip out a part without any.",
        loops);
  return euler == 1 ||
         refuse(
             ctx, NO_DISK
             "This surface has a handle, or touches itself at a point. Clip out a simpler part.");
}
