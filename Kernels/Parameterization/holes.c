/* A hole gets a fan around its centre, which keeps every symmetry of the surface. */
#include "Parameterization/flatten.h"

#include <string.h>

enum { LONGEST_TO_CLIP = 2000 };

static vec3 centre_of(const triangle_mesh *mesh, const border_loop *loop) {
  const vec3 origin = corner_position(mesh, loop->edges[0]);
  vec3 sum = {0};
  for (int32_t i = 0; i < loop->count; i++) {
    const vec3 start = sub3(corner_position(mesh, loop->edges[i]), origin);
    sum = add_scaled3(sum, edge_length(mesh, loop->edges[i]),
                      add_scaled3(start, 0.5, edge_vector(mesh, loop->edges[i])));
  }
  return add_scaled3(origin, 1 / greater(loop->length, 1e-300), sum);
}

static vec3 blade_of_fan(const triangle_mesh *mesh, int32_t edge, vec3 centre) {
  return cross3(sub3(corner_position(mesh, edge), centre), edge_vector(mesh, edge));
}

static bool fan_folds(const triangle_mesh *mesh, const border_loop *loop, vec3 centre) {
  vec3 normal = {0};
  for (int32_t i = 0; i < loop->count; i++)
    normal = add3(normal, blade_of_fan(mesh, loop->edges[i], centre));
  for (int32_t i = 0; i < loop->count; i++)
    if (dot3(normal, blade_of_fan(mesh, loop->edges[i], centre)) <= 0)
      return true;
  return false;
}

static void join(triangle_mesh *mesh, int32_t a, int32_t b) {
  mesh->twin[a] = b;
  mesh->twin[b] = a;
}

static void add_fan(triangle_mesh *mesh, const border_loop *loop, vec3 centre) {
  const int32_t first = 3 * mesh->triangle_count;
  for (int32_t i = 0, corner = first; i < loop->count; i++, corner += 3) {
    mesh->vertex[corner] = mesh->vertex[next_corner(loop->edges[i])];
    mesh->vertex[corner + 1] = mesh->vertex[loop->edges[i]];
    mesh->vertex[corner + 2] = mesh->vertex_count;
    join(mesh, corner, loop->edges[i]);
    join(mesh, corner + 2, first + 3 * ((i + 1) % loop->count) + 1);
  }
  mesh->position[mesh->vertex_count++] = centre;
  mesh->triangle_count += loop->count;
}

static bool add_clipped_ears(context *ctx, triangle_mesh *mesh, const border_loop *loop) {
  vec3 points[LONGEST_TO_CLIP];
  int32_t backwards[LONGEST_TO_CLIP];
  for (int32_t i = 0; i < loop->count; i++) {
    points[i] = corner_position(mesh, loop->edges[i]);
    backwards[i] = loop->count - 1 - i;
  }
  const arete_surface polygon = {
      .points = {points, ARETE_FLOAT64, loop->count},
      .polygons = {(int32_t[]){0, loop->count}, backwards, ARETE_INT32, 1}};
  triangle_mesh patch = {.vertex_count = loop->count};
  if (!triangulate(ctx, &polygon, &patch) || !connect_triangles(ctx, &patch))
    return false;
  const int32_t first = 3 * mesh->triangle_count;
  for (int32_t corner = 0; corner < 3 * patch.triangle_count; corner++) {
    mesh->vertex[first + corner] = mesh->vertex[loop->edges[patch.vertex[corner]]];
    join(mesh, first + corner,
         patch.twin[corner] >= 0 ? first + patch.twin[corner]
                                 : loop->edges[patch.vertex[next_corner(corner)]]);
  }
  mesh->triangle_count += patch.triangle_count;
  RELEASE(ctx, patch.vertex, patch.twin, patch.first_triangle, patch.corners.start,
          patch.corners.items);
  return true;
}

static bool fill_hole(context *ctx, const layout *from, const border_loop *loop,
                      filled_surface *self) {
  triangle_mesh *mesh = &self->mesh;
  const int32_t first = mesh->triangle_count;
  const vec3 centre = centre_of(mesh, loop);
  /* A folded fan has a curvature of its own, which would bend a free border. */
  const bool clip = from->options->boundary == ARETE_BOUNDARY_FREE &&
                    loop->count <= LONGEST_TO_CLIP && fan_folds(mesh, loop, centre);
  if (loop->count == 2)
    join(mesh, loop->edges[0], loop->edges[1]);
  else if (!clip)
    add_fan(mesh, loop, centre);
  else if (!add_clipped_ears(ctx, mesh, loop))
    return false;
  uint8_t most = AS_MEASURED;
  for (int32_t i = 0; i < loop->count; i++)
    most = (uint8_t)max64(most, from->concession[loop->edges[i] / 3]);
  memset(self->concession + first, most, (size_t)(mesh->triangle_count - first));
  return true;
}

bool fill_holes(context *ctx, const layout *from, bool always_copy, filled_surface *self) {
  const atlas *charts = &from->atlas;
  *self = (filled_surface){from->surface.mesh, from->concession,
                           always_copy || charts->loop_count > charts->chart_count};
  if (!self->is_copy)
    return true;
  triangle_mesh *mesh = &self->mesh;
  const int64_t triangles = mesh->triangle_count;
  int64_t more = 0;
  for (int32_t loop = 0; loop < charts->loop_count; loop++)
    more += is_hole(charts, loop) ? charts->loops[loop].count : 0;
  if (3 * (triangles + more) >= INT32_MAX)
    return fail(
        ctx, ARETE_TOO_LARGE,
        "With its holes filled, the surface has more than 7e8 triangles. Apply Decimate first.");
  mesh->position =
      copy_with_room(ctx, mesh->position, mesh->vertex_count, charts->loop_count, sizeof(vec3));
  mesh->vertex = copy_with_room(ctx, mesh->vertex, triangles, more, 3 * sizeof(int32_t));
  mesh->twin = copy_with_room(ctx, mesh->twin, triangles, more, 3 * sizeof(int32_t));
  mesh->corners = (groups){0};
  self->concession = copy_with_room(ctx, from->concession, triangles, more, 1);
  for (int32_t loop = 0; loop < charts->loop_count && !failed(ctx); loop++)
    if (is_hole(charts, loop))
      fill_hole(ctx, from, &charts->loops[loop], self);
  return !failed(ctx) && group_corners(ctx, mesh);
}

void release_filled_surface(context *ctx, filled_surface *self) {
  if (self->is_copy)
    RELEASE(ctx, self->mesh.position, self->mesh.vertex, self->mesh.twin, self->mesh.corners.start,
            self->mesh.corners.items, self->concession);
}
