/* Sends the user's arrays to the device as they are, and has it compute the boxes. */
#include "Intersection/BroadPhase/device_search.h"

static device_values upload_values(context *ctx, arete_values values, int64_t count) {
  const int64_t stride = max64(values.stride, 1);
  return (device_values){
      values.data && count > 0
          ? uploaded(ctx, values.data, (count - 1) * stride + 1, size_of_type(values.type))
          : NULL,
      values.type, stride};
}

device_values upload_points(context *ctx, const arete_points *points) {
  return upload_values(ctx, (arete_values){points->xyz, points->type, 1}, 3 * points->count);
}

static void bound_cells(context *ctx, const arete_boxes *block, device_values xyz,
                        bounds_target to) {
  const int64_t first = to.first;
  for (const arete_cells *cells = block->cells; cells < block->cells + ARETE_CELL_LISTS;
       to.first += cells++->count) {
    if ((to.count = cells->count) == 0)
      continue;
    const device_values offsets = upload_values(ctx, (arete_values){cells->offsets, cells->type, 1},
                                                cells->count + 1),
                        points =
                            upload_values(ctx, (arete_values){cells->connectivity, cells->type, 1},
                                          cell_start(cells, cells->count));
    to.ignored =
        block->ignored ? UPLOADED(ctx, block->ignored + (to.first - first), to.count) : NULL;
    ctx->device->boxes->bound_spanned(ctx, &to, xyz, offsets, points);
    RELEASE(ctx, offsets.data, points.data, to.ignored);
  }
}

static void bound_block(context *ctx, const arete_boxes *block, bounds_target to) {
  const box_kernels *kernels = ctx->device->boxes;
  const bool spheres = block->kind == ARETE_SPHERES_AT_POINTS;
  device_values xyz = {0}, sizes = {0};
  if (block->kind != ARETE_COLUMNS)
    xyz = upload_points(ctx, &block->points);
  if (block->kind != ARETE_CELL_BOUNDS)
    to.ignored = UPLOADED(ctx, block->ignored, to.count);
  switch (block->kind) {
  case ARETE_CELL_BOUNDS: bound_cells(ctx, block, xyz, to); break;
  case ARETE_CORNER_PAIRS:
    kernels->bound_spanned(ctx, &to, xyz, (device_values){0}, (device_values){0});
    break;
  case ARETE_COLUMNS:
    for (int axis = 0; axis < block->dimensions; axis++) {
      const device_values minimum = upload_values(ctx, block->minimum[axis], to.count),
                          maximum = upload_values(ctx, block->maximum[axis], to.count);
      kernels->bound_column(ctx, &to, axis, minimum, maximum);
      RELEASE(ctx, minimum.data, maximum.data);
    }
    break;
  default:
    sizes = upload_values(ctx, spheres ? block->radii : block->edge_lengths, to.count);
    kernels->bound_around(ctx, &to, xyz, sizes, spheres ? block->radius : block->edge_length,
                          spheres);
  }
  RELEASE(ctx, xyz.data, sizes.data, to.ignored);
}

device_block *bound_on_device(context *ctx, const box_set *set) {
  bounds_target to = {
      device_allocate(ctx, 2 * (int64_t)set->dimensions * set->count, sizeof(double)),
      .total = set->count, .padding = set->padding};
  for (int index = 0; index < set->block_count && keep_going(ctx, 0); index++) {
    to.first = set->block_start[index];
    if ((to.count = set->block_start[index + 1] - to.first) > 0)
      bound_block(ctx, &set->blocks[index], to);
  }
  return to.bounds;
}
