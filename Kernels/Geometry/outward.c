/* Each connected part is wound one way. Rays then leave it along its normals: one that crosses the
 * surface an odd number of times began inside. They vote, since one may slip through a hole. */
#include "Core/disjoint_sets.h"
#include "Geometry/triangle_mesh.h"

enum { RAYS = 3 };

static bool ray_crosses(const triangle_mesh *mesh, int32_t triangle, vec3 origin, vec3 direction) {
  vec3 to[3];
  for (int k = 0; k < 3; k++)
    to[k] = sub3(corner_position(mesh, 3 * triangle + k), origin);
  const double volume = dot3(to[0], cross3(to[1], to[2]));
  for (int k = 0; k < 3; k++)
    if (!(dot3(direction, cross3(to[k], to[(k + 1) % 3])) * volume > 0))
      return false;
  return true;
}

/* From an irregular place, and a little askew, so as to miss the edges of regular meshes. */
static bool faces_inward(context *ctx, const triangle_mesh *mesh, int32_t from) {
  const vec3 origin = add_scaled3(
      add_scaled3(corner_position(mesh, 3 * (int64_t)from), 0.31831, edge_vector(mesh, 3 * from)),
      -0.36788, edge_vector(mesh, 3 * from + 2));
  const vec3 direction = add3(unit3(area_vector(mesh, from)), make3(0.0137, 0.0291, 0.0419));
  int crossings = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(+ : crossings) if (mesh->triangle_count > 4096)
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++)
    crossings += triangle != from && !is_collapsed(mesh, triangle) &&
                 ray_crosses(mesh, triangle, origin, direction);
  return crossings % 2;
}

typedef struct part {
  int32_t largest[RAYS]; /* among every third triangle */
  double area[RAYS];
  bool inward;
} part;

int8_t *find_inward_triangles(context *ctx, const triangle_mesh *mesh) {
  int8_t *reversed = find_reversed_triangles(ctx, mesh);
  int32_t *part_of = new_sets(ctx, mesh->triangle_count);
  if (!reversed || !part_of)
    return NULL;
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (mesh->twin[edge] > edge)
      join_sets(part_of, edge / 3, mesh->twin[edge] / 3);
  const int32_t count = number_sets(part_of, mesh->triangle_count);
  part *parts = NEW_ZEROED(ctx, part, count);
  for (int32_t triangle = 0; parts && triangle < mesh->triangle_count; triangle++) {
    part *own = &parts[part_of[triangle]];
    const double area = is_collapsed(mesh, triangle) ? 0 : length3(area_vector(mesh, triangle));
    if (area > own->area[triangle % RAYS]) {
      own->area[triangle % RAYS] = area;
      own->largest[triangle % RAYS] = triangle;
    }
  }
  for (int32_t i = 0; parts && i < count && keep_going(ctx, 0); i++) {
    int votes = 0;
    for (int ray = 0; ray < RAYS; ray++)
      if (parts[i].area[ray] > 0)
        votes += faces_inward(ctx, mesh, parts[i].largest[ray]) != reversed[parts[i].largest[ray]]
                     ? 1
                     : -1;
    parts[i].inward = votes > 0;
  }
  for (int32_t triangle = 0; parts && triangle < mesh->triangle_count; triangle++)
    reversed[triangle] = (int8_t)(reversed[triangle] != parts[part_of[triangle]].inward);
  RELEASE(ctx, part_of, parts);
  return failed(ctx) ? NULL : reversed;
}
