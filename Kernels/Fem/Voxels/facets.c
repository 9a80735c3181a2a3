#include "Fem/Voxels/boundary.h"

static bool list_exposed_faces(context *ctx, const voxel_space *space, list *facets) {
  double area[3];
  for (int axis = 0; axis < 3; axis++)
    area[axis] = cell_volume(space) / grid_spacing(&space->grid, axis);
  const arete_extent all = extent_of_size(space->grid.size), near = widened(space->level.own, 1, 1);
  int64_t count = space->level.element_count;
  int32_t(*cells)[3] = ctx->ranks ? list_nearby(ctx, space, &count) : space->level.cell;
  for (int64_t i = 0; cells && i < count; i++) {
    const int32_t *cell = cells[i];
    for (int face = extent_has(&near, cell[0], cell[1], cell[2]) ? 0 : 6; face < 6; face++) {
      const int axis = face / 2, outward = face % 2 ? 1 : -1;
      if (is_solid(space, cell[0] + outward * (axis == 0), cell[1] + outward * (axis == 1),
                   cell[2] + outward * (axis == 2)))
        continue;
      facet *added = APPEND(ctx, facets, facet, 1);
      if (!added)
        return false;
      *added = (facet){add3(place_of(cell), make3(0.5, 0.5, 0.5)), area[axis],
                       6 * place_in(&all, cell[0], cell[1], cell[2]) + face};
      added->position.at[axis] += outward / 2.0;
    }
  }
  release(ctx, ctx->ranks ? cells : NULL);
  return cells;
}

/* A triangle cut by a cell's six planes has at most nine corners; rounding may add a few. */
enum { MOST_CORNERS = 16 };

typedef struct polygon {
  int count;
  vec3 corner[MOST_CORNERS];
} polygon;

static void add_corner(polygon *self, vec3 corner) {
  if (self->count < MOST_CORNERS)
    self->corner[self->count++] = corner;
}

/* Returns the part below the plane, and leaves the rest. */
static polygon split_off(polygon *self, int axis, double plane) {
  polygon below = {0}, above = {0};
  for (int i = 0; i < self->count; i++) {
    const vec3 a = self->corner[i], b = self->corner[(i + 1) % self->count];
    add_corner(a.at[axis] < plane ? &below : &above, a);
    if ((a.at[axis] < plane) != (b.at[axis] < plane)) {
      vec3 crossing = add_scaled3(a, (plane - a.at[axis]) / (b.at[axis] - a.at[axis]), sub3(b, a));
      crossing.at[axis] = plane;
      add_corner(&below, crossing);
      add_corner(&above, crossing);
    }
  }
  *self = above;
  return below;
}

/* Three points a triangle integrate the shape functions exactly on a face along the grid. */
static bool add_piece(context *ctx, const voxel_space *space, const polygon *piece, list *facets) {
  for (int i = 1; i + 1 < piece->count; i++) {
    const vec3 corner[3] = {piece->corner[0], piece->corner[i], piece->corner[i + 1]};
    vec3 normal = cross3(sub3(corner[1], corner[0]), sub3(corner[2], corner[0]));
    if (length3(normal) < 1e-12)
      continue;
    for (int axis = 0; axis < 3; axis++)
      normal.at[axis] *= cell_volume(space) / grid_spacing(&space->grid, axis);
    facet *added = APPEND(ctx, facets, facet, 3);
    if (!added)
      return false;
    const vec3 sixth_of_sum = scale3(1.0 / 6, add3(add3(corner[0], corner[1]), corner[2]));
    for (int k = 0; k < 3; k++)
      added[k] = (facet){add_scaled3(sixth_of_sum, 0.5, corner[k]), length3(normal) / 6, 0};
  }
  return true;
}

static bool cut_along_grid(context *ctx, const voxel_space *space, polygon rest, int axis,
                           list *facets) {
  if (axis == 3)
    return add_piece(ctx, space, &rest, facets);
  double lowest = INFINITY;
  for (int i = 0; i < rest.count; i++)
    lowest = lesser(lowest, rest.corner[i].at[axis]);
  for (int64_t plane = (int64_t)floor(lowest) + 1; rest.count >= 3; plane++) {
    const polygon slice = split_off(&rest, axis, (double)plane);
    if (slice.count >= 3 && !cut_along_grid(ctx, space, slice, axis + 1, facets))
      return false;
  }
  return true;
}

static bool is_near(const voxel_space *space, bounds box) {
  bool near = extent_count(&space->window) > 0;
  for (int axis = 0; axis < 3; axis++)
    near &= box.upper.at[axis] >= (double)space->window.lower[axis] - 1 &&
            box.lower.at[axis] <= (double)space->window.upper[axis] + 1;
  return near;
}

bool list_facets(context *ctx, const voxel_space *space, list *facets) {
  if (!space->surface)
    return list_exposed_faces(ctx, space, facets);
  for (int64_t triangle = 0; triangle < space->surface->triangle_count; triangle++) {
    if (is_collapsed(space->surface, triangle))
      continue;
    polygon whole = {0};
    for (int k = 0; k < 3; k++)
      add_corner(&whole,
                 world_to_grid(&space->grid, corner_position(space->surface, 3 * triangle + k)));
    bounds box = empty_bounds();
    for (int k = 0; k < 3; k++)
      include_point(&box, whole.corner[k]);
    if (!is_near(space, box))
      continue;
    int64_t kept = facets->count;
    if (!cut_along_grid(ctx, space, whole, 0, facets))
      return false;
    facet *all = facets->items;
    for (int64_t i = kept; i < facets->count; i++)
      if (is_near(space, (bounds){all[i].position, all[i].position}))
        all[kept++] = (facet){all[i].position, all[i].area, triangle};
    facets->count = kept;
  }
  return true;
}
