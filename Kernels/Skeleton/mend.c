#include "Geometry/triangle_mesh.h"
#include "Skeleton/skeleton.h"

enum { LONGEST_LOOP = 64 };

typedef struct border_edge {
  int32_t to, next; /* next: another that leaves the same vertex, or -1 */
} border_edge;

typedef struct mender {
  const skeleton *skeleton;
  const triangle_mesh *mesh;
  mending how;
  int32_t *first; /* of each vertex: a border edge, or -1 */
  list edges, patches;
} mender;

/* Directed against their triangles, which is the way a patch must run. */
static bool list_borders(context *ctx, const int8_t *reversed, mender *found) {
  const triangle_mesh *mesh = found->mesh;
  found->first = NEW_UNSET(ctx, int32_t, mesh->vertex_count);
  for (int32_t edge = 0; found->first && edge < 3 * mesh->triangle_count; edge++) {
    if (mesh->twin[edge] != BORDER)
      continue;
    const int32_t ends[2] = {mesh->vertex[next_corner(edge)], mesh->vertex[edge]},
                  from = ends[reversed[edge / 3]];
    if (!PUSH(ctx, &found->edges, border_edge, {ends[!reversed[edge / 3]], found->first[from]}))
      return false;
    found->first[from] = (int32_t)found->edges.count - 1;
  }
  return found->first;
}

static bool has_edge(const triangle_mesh *mesh, int32_t a, int32_t b) {
  EACH_CORNER (corner, mesh, a) {
    const int32_t *vertex = mesh->vertex + (corner - corner % 3);
    if (vertex[0] == b || vertex[1] == b || vertex[2] == b)
      return true;
  }
  return false;
}

/* Cuts off the corner with the shortest chord, again and again. A corner that faces against the
 * surrounding sheet is none: that is how a sheet's own outline is told from a hole. */
static bool patch_hole(context *ctx, const skeleton *self, const triangle_mesh *mesh, int32_t *loop,
                       int length, list *patches) {
  const int64_t before = patches->count;
  vec3 around = {0};
  for (int i = 0; i < length; i++)
    for (int32_t at = mesh->corners.start[loop[i]]; at < mesh->corners.start[loop[i] + 1]; at++)
      around = add3(around, triangle_normal(self, triangle_at(self, mesh->corners.items[at] / 3)));
  for (; length >= 3; length--) {
    int best = -1;
    double shortest = INFINITY;
    for (int i = 0; i < length; i++) {
      const int32_t ear[3] = {loop[(i + length - 1) % length], loop[i], loop[(i + 1) % length]};
      const double chord = distance3(position_of(self, ear[0]), position_of(self, ear[2]));
      const bool faces_along = dot3(unit3(triangle_normal(self, ear)), unit3(around)) > 0.2;
      if (chord < shortest && faces_along && (length == 3 || !has_edge(mesh, ear[0], ear[2]))) {
        shortest = chord;
        best = i;
      }
    }
    if (best < 0) {
      patches->count = before;
      return true;
    }
    int32_t *added = APPEND(ctx, patches, int32_t, 3);
    if (!added)
      return false;
    for (int k = 0; k < 3; k++)
      added[k] = loop[(best + length - 1 + k) % length];
    for (int i = best; i + 1 < length; i++)
      loop[i] = loop[i + 1];
  }
  return true;
}

/* Walks the border, using up its edges and keeping its last few vertices. Meeting one of them
 * again closes a loop, which also separates holes that touch at a vertex. */
static bool walk_border(context *ctx, mender *self, int32_t vertex) {
  int32_t trail[LONGEST_LOOP + 1], *first = self->first;
  int length = 0;
  for (;;) {
    int met = length - 1;
    while (met >= 0 && trail[met] != vertex)
      met--;
    if (met >= 0) {
      if (self->how.may_close(self->how.user, self->skeleton, trail + met, length - met) &&
          !patch_hole(ctx, self->skeleton, self->mesh, trail + met, length - met, &self->patches))
        return false;
      length = met;
    }
    if (first[vertex] < 0)
      return true;
    if (length == self->how.largest_hole) {
      for (int i = 1; i < length; i++)
        trail[i - 1] = trail[i];
      length--;
    }
    trail[length++] = vertex;
    const border_edge edge = ((const border_edge *)self->edges.items)[first[vertex]];
    first[vertex] = edge.next;
    vertex = edge.to;
  }
}

bool orient_and_mend(context *ctx, skeleton *self, mending how) {
  triangle_mesh mesh = {.vertex_count = self->vertex_count,
                        .triangle_count = (int32_t)triangle_count(self),
                        .vertex = self->triangles.items};
  how.largest_hole = (int)min64(how.largest_hole, LONGEST_LOOP);
  mender holes = {.skeleton = self, .mesh = &mesh, .how = how};
  if (mesh.triangle_count == 0 && !how.find_turned)
    return true;
  if (!connect_triangles(ctx, &mesh))
    return false;
  int8_t *reversed =
      how.find_turned ? how.find_turned(ctx, how.user, &mesh) : find_reversed_triangles(ctx, &mesh);
  if (!reversed || (how.may_close && !list_borders(ctx, reversed, &holes)))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < mesh.triangle_count; triangle++)
    if (reversed[triangle])
      turn_triangle(triangle_at(self, triangle));
  for (int32_t vertex = 0; how.may_close && vertex < self->vertex_count; vertex++)
    if (holes.first[vertex] >= 0 && !walk_border(ctx, &holes, vertex))
      return false;
  RELEASE(ctx, reversed, mesh.twin, mesh.corners.start, mesh.corners.items, holes.first);
  return move_items(ctx, &holes.patches, &self->triangles, sizeof(int32_t));
}
