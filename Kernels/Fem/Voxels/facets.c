#include "Fem/Voxels/boundary.h"
#include "Geometry/polygon.h"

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

static bool cut_along_grid(context *ctx, const voxel_space *space, polygon *rest, int axis,
                           list *facets) {
  if (axis == 3)
    return add_piece(ctx, space, rest, facets);
  plane cut = {0};
  double range[2];
  cut.normal.at[axis] = 1;
  find_heights(rest->corner, rest->count, cut, range);
  for (int64_t at = (int64_t)floor(range[0]) + 1; rest->count >= 3; at++) {
    polygon parts[2];
    cut.offset = (double)at;
    split_polygon(rest->corner, rest->count, cut, parts);
    set_polygon(rest, parts[1].corner, parts[1].count);
    if (parts[0].count >= 3 && !cut_along_grid(ctx, space, &parts[0], axis + 1, facets))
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
    polygon whole;
    whole.count = 0;
    for (int k = 0; k < 3; k++)
      add_corner(&whole,
                 world_to_grid(&space->grid, corner_position(space->surface, 3 * triangle + k)));
    bounds box = empty_bounds();
    for (int k = 0; k < 3; k++)
      include_point(&box, whole.corner[k]);
    if (!is_near(space, box))
      continue;
    int64_t kept = facets->count;
    if (!cut_along_grid(ctx, space, &whole, 0, facets))
      return false;
    facet *all = facets->items;
    for (int64_t i = kept; i < facets->count; i++)
      if (is_near(space, (bounds){all[i].position, all[i].position}))
        all[kept++] = (facet){all[i].position, all[i].area, triangle};
    facets->count = kept;
  }
  return true;
}
