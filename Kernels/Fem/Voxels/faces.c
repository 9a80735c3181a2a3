#include "Fem/Voxels/boundary.h"
#include "Geometry/smooth_face.h"

/* The source of the nearest facet on any rank; of several, the first. */
static int64_t nearest_source(context *ctx, const voxel_space *space, const list *facets,
                              vec3 point) {
  double least = INFINITY, source = INFINITY;
  for (const facet *at = facets->items; at < (const facet *)facets->items + facets->count; at++) {
    const double distance = distance3(grid_to_world(&space->grid, at->position), point);
    source = distance < least ? (double)at->source : source;
    least = lesser(distance, least);
  }
  const bool beaten = reduced(ctx, least, ARETE_MINIMUM) < least;
  source = reduced(ctx, beaten ? INFINITY : source, ARETE_MINIMUM);
  return isfinite(source) ? (int64_t)source : -1;
}

static int64_t coordinate_of(const voxel_space *space, int64_t source, int axis) {
  const int64_t *size = space->grid.size, stride[3] = {6, 6 * size[0], 6 * size[0] * size[1]};
  return source / stride[axis] % size[axis];
}

/* The sources of all ranks' facets that lie in the seed's plane and face its way, sorted. */
static bool list_plane(context *ctx, const voxel_space *space, const list *facets, int64_t seed,
                       list *plane) {
  const int axis = (int)(seed % 6 / 2);
  for (const facet *at = facets->items; at < (const facet *)facets->items + facets->count; at++)
    if (at->source % 6 == seed % 6 &&
        coordinate_of(space, at->source, axis) == coordinate_of(space, seed, axis))
      PUSH(ctx, plane, int64_t, at->source);
  if (!pool_items(ctx, plane, sizeof(int64_t)))
    return false;
  plane->count = sort_distinct(plane->items, plane->count);
  return true;
}

static int64_t find_in(const list *plane, int64_t source) {
  const int64_t *all = plane->items;
  const int at = range_holding(all, (int)plane->count, source);
  return all && all[at] == source ? at : -1;
}

static bool flood_voxel_faces(context *ctx, const voxel_space *space, const list *facets,
                              int64_t seed, bool *chosen) {
  const int64_t *size = space->grid.size, stride[3] = {6, 6 * size[0], 6 * size[0] * size[1]};
  list plane = {0};
  if (seed < 0 || !list_plane(ctx, space, facets, seed, &plane))
    return !failed(ctx);
  int64_t *queue = NEW(ctx, int64_t, plane.count);
  bool *reached = NEW_ZEROED(ctx, bool, plane.count);
  if (!queue || !reached)
    return false;
  reached[find_in(&plane, queue[0] = seed)] = true;
  for (int64_t done = 0, count = 1; done < count; done++)
    for (int side = 0; side < 6; side++) {
      const int axis = side / 2, step = side % 2 ? 1 : -1;
      const int64_t source = queue[done] + step * stride[axis],
                    beside = coordinate_of(space, queue[done], axis) + step,
                    next = beside < 0 || beside == size[axis] ? -1 : find_in(&plane, source);
      if (next >= 0 && !reached[next]) {
        reached[next] = true;
        queue[count++] = source;
      }
    }
  for (int64_t i = 0; i < facets->count; i++) {
    const int64_t at = find_in(&plane, ((const facet *)facets->items)[i].source);
    chosen[i] = at >= 0 && reached[at];
  }
  RELEASE(ctx, queue, reached, plane.items);
  return true;
}

bool choose_face(context *ctx, const voxel_space *space, const boundary *outer,
                 const arete_condition *condition, bool *chosen) {
  const facet *all = outer->facets.items;
  if (!space->surface)
    return flood_voxel_faces(
        ctx, space, &outer->facets,
        nearest_source(ctx, space, &outer->facets, from_doubles(condition->face_point)), chosen);
  bool *reached = find_picked_face(ctx, space->surface, from_doubles(condition->face_point),
                                   condition->feature_angle, condition->stop_at_fillets);
  for (int64_t i = 0; reached && i < outer->facets.count; i++)
    chosen[i] = reached[all[i].source];
  release(ctx, reached);
  return reached;
}
