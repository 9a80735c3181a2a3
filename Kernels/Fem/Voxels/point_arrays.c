#include "Fem/Voxels/boundary.h"

static void add_point(point_blend *self, int64_t point) {
  self->point[self->count++] = point;
  for (int i = 0; i < self->count; i++)
    self->weight[i] = 1.0 / self->count;
}

static int64_t corner_at(const voxel_space *space, int64_t x, int64_t y, int64_t z) {
  const arete_extent corners = with_corners(space->window);
  return place_in(&corners, x, y, z);
}

static point_blend blend_in_triangle(const voxel_space *space, const boundary *outer,
                                     const facet *at) {
  const triangle_mesh *mesh = space->surface;
  const vec3 position = grid_to_world(&space->grid, at->position);
  point_blend blend = {.count = 3};
  double sum = 1e-300;
  for (int32_t k = 0, corner = 3 * (int32_t)at->source; k < 3; k++, corner++) {
    const int32_t opposite = next_corner(corner);
    blend.point[k] = outer->corner_point[corner];
    sum += blend.weight[k] = length3(
        cross3(edge_vector(mesh, opposite), sub3(position, corner_position(mesh, opposite))));
  }
  for (int k = 0; k < 3; k++)
    blend.weight[k] /= sum;
  return blend;
}

point_blend blend_at_facet(const arete_solid *solid, const voxel_space *space,
                           const boundary *outer, const facet *at) {
  if (space->surface)
    return blend_in_triangle(space, outer, at);
  point_blend blend = {0};
  const int64_t *size = space->grid.size, cell = at->source / 6;
  if (!solid->fields_at_corners)
    add_point(&blend, place_in(&space->window, cell % size[0], cell / size[0] % size[1],
                               cell / (size[0] * size[1])));
  const int axis = (int)(at->source % 6 / 2);
  for (int corner = 0; corner < 8 && solid->fields_at_corners; corner++)
    if (!(corner >> axis & 1))
      add_point(&blend, corner_at(space, (int64_t)at->position.x + (corner & 1),
                                  (int64_t)at->position.y + (corner >> 1 & 1),
                                  (int64_t)at->position.z + (corner >> 2)));
  return blend;
}

point_blend blend_at_node(const arete_solid *solid, const voxel_space *space,
                          const int32_t place[3]) {
  point_blend blend = {0};
  if (solid->fields_at_corners)
    add_point(&blend, corner_at(space, place[0], place[1], place[2]));
  for (int corner = 0; corner < 8 && !solid->fields_at_corners; corner++) {
    const int64_t x = place[0] - (corner & 1), y = place[1] - (corner >> 1 & 1),
                  z = place[2] - (corner >> 2);
    if (is_solid(space, x, y, z))
      add_point(&blend, place_in(&space->window, x, y, z));
  }
  return blend;
}

vec3 blended_value(const arete_values *values, int numbers, const point_blend *blend) {
  vec3 sum = {0};
  for (int i = 0; i < blend->count; i++)
    sum = add_scaled3(sum, blend->weight[i], read_tuple(values, blend->point[i], numbers));
  return sum;
}

int count_marked(const arete_values *values, const point_blend *blend) {
  int count = 0;
  for (int i = 0; i < blend->count; i++)
    count += fabs(read_tuple(values, blend->point[i], 1).x) > 0;
  return count;
}
