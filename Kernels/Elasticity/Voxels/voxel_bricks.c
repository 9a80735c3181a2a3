#include "Elasticity/Voxels/voxel_bricks.h"
#include "Elasticity/spread.h"
#include "Elasticity/stress.h"

/* An element that touches a rank's nodes is one layer out, a point of the surface that it carries
 * two, and the other elements that could carry that point three. */
enum { GHOST_LAYERS = 3 };

static void weigh_row(const arete_brick *given, const arete_values *values, double threshold,
                      int64_t y, int64_t z, const workload *work) {
  enum { BLOCK = 256 };
  for (int64_t x = given->own.lower[0], end; x < given->own.upper[0]; x = end) {
    double block[BLOCK];
    int solid = 0;
    end = min64(min64(x + BLOCK, (x / work->edge + 1) * work->edge), given->own.upper[0]);
    read_values(values, place_in(&given->present, x, y, z), end - x, block);
    for (int64_t i = 0; i < end - x; i++)
      solid += block[i] >= threshold;
    *weight_at(work, x, y, z) += solid;
  }
}

bool balance_solid(context *ctx, const arete_brick *given, const arete_values *values,
                   double threshold, arete_brick *balanced, brick_move *move) {
  arete_brick sound = *given;
  sound.own = overlap_of(given->own, &given->present);
  workload work;
  if (!begin_workload(ctx, given->whole.size, &work))
    return false;
  for (int64_t z = sound.own.lower[2]; z < sound.own.upper[2]; z++)
    for (int64_t y = sound.own.lower[1]; y < sound.own.upper[1]; y++)
      weigh_row(&sound, values, threshold, y, z, &work);
  const arete_extent all = extent_of_size(given->whole.size), own = balance_bricks(ctx, &work);
  *balanced =
      (arete_brick){given->whole, overlap_of(widened(own, GHOST_LAYERS, GHOST_LAYERS), &all), own};
  return plan_move(ctx, sound.present, sound.own, balanced->present, move);
}

/* Uses the copy up. */
static void move_copy(context *ctx, const brick_move *move, arete_values *copy) {
  void *moved = copy->data
                    ? move_samples(ctx, move, copy->data, (size_t)copy->stride * sizeof(double))
                    : NULL;
  release(ctx, (void *)copy->data);
  copy->data = moved;
}

static bool plan_for_points(context *ctx, const arete_brick *from, const arete_brick *to,
                            bool corners, brick_move *move) {
  return plan_move(ctx, widened(from->present, 0, corners), widened(from->own, 0, corners),
                   widened(to->present, 0, corners), move);
}

bool spread_image(context *ctx, const arete_solid *given, double threshold, spread_solid *self) {
  const arete_image *image = given->image;
  const int64_t count = sample_count(&image->grid);
  arete_values values = {NEW(ctx, double, count), ARETE_FLOAT64, 1};
  if (values.data && count > 0)
    read_values(&image->values, 0, count, (double *)values.data);
  for (int64_t i = 0; values.data && image->hidden && i < count; i++)
    ((double *)values.data)[i] = image->hidden[i] ? NAN : ((double *)values.data)[i];
  brick_move of_samples, of_points;
  if (!values.data ||
      !balance_solid(ctx, image->brick, &values, threshold, &self->brick, &of_samples) ||
      !plan_for_points(ctx, image->brick, &self->brick, given->fields_at_corners, &of_points))
    return false;
  /* A selection of cells marks a point between two pieces in only one of them. */
  of_points.overlay = true;
  move_copy(ctx, &of_samples, &values);
  self->image = (arete_image){self->brick.whole, values, NULL, &self->brick};
  for (int axis = 0; axis < 3; axis++)
    self->image.grid.size[axis] = extent_size(&self->brick.present, axis);
  self->solid.image = &self->image;
  for (int index = 0; index < array_count(given) && !failed(ctx); index++) {
    const solid_array array = array_of(&self->solid, index);
    const brick_move *move = array.on_points ? &of_points : &of_samples;
    if (!array.values->data)
      continue;
    *array.values = copy_as_doubles(ctx, array.values, NULL, extent_count(&move->present));
    move_copy(ctx, move, array.values);
  }
  return !failed(ctx);
}

static void move_back(context *ctx, const brick_move *move, void **array, size_t size) {
  void *moved = move_samples(ctx, move, *array, size);
  release(ctx, *array);
  *array = moved;
}

/* A corner between two bricks may be a node in only one of them. */
bool return_to_image(context *ctx, const spread_solid *self, const arete_solid *given,
                     arete_elasticity_result *result) {
  const bool corners = self->solid.fields_at_corners;
  brick_move move;
  if (!plan_for_points(ctx, &self->brick, given->image->brick, corners, &move))
    return false;
  move.overlay = corners;
  for (int index = 0; index < FIELD_COUNT; index++) {
    const field_array next = field_at(&result->fields, index);
    move_back(ctx, &move, next.array, bytes_in(next));
  }
  move_back(ctx, &move, (void **)&result->solid, 1);
  const arete_extent points = widened(given->image->brick->present, 0, corners);
  result->fields.count = extent_count(&points);
  return !failed(ctx);
}
