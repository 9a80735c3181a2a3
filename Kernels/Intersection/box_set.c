#include "Intersection/box_set.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int64_t count_boxes(const arete_boxes *boxes) {
  switch (boxes->kind) {
  case ARETE_CORNER_PAIRS: return boxes->points.count / 2;
  case ARETE_WALL:
  case ARETE_COLUMNS: return boxes->row_count;
  case ARETE_CELL_BOUNDS: {
    int64_t count = 0;
    for (int i = 0; i < ARETE_CELL_LISTS; i++)
      count += boxes->cells[i].count;
    return count;
  }
  default: return boxes->points.count;
  }
}

static bool add_block(context *ctx, int index, box_set *set) {
  const arete_boxes *block = &set->blocks[index];
  if (!check_choice(ctx, "Boxes", block->kind, ARETE_WALL))
    return false;
  const int dimensions = block->kind == ARETE_COLUMNS ? block->dimensions : 3;
  const bool spheres = block->kind == ARETE_SPHERES_AT_POINTS || block->kind == ARETE_WALL;
  if (dimensions < 1 || dimensions > MAXIMUM_AXES)
    return refuse(ctx, "The boxes have %d dimensions. Choose 1 to %d MinimumColumns.", dimensions,
                  MAXIMUM_AXES);
  if (index > 0 && dimensions != set->dimensions)
    return refuse(ctx, "Some boxes have %d dimensions and others %d. Give all the same number.",
                  set->dimensions, dimensions);
  if (index > 0 && spheres != set->spheres)
    return refuse(ctx,
                  "Spheres can only meet spheres, or the faces of a wall. Set Boxes to spheres "
                  "for all the data, or to cubes.");
  const int64_t count = count_boxes(block);
  if (count < 0)
    return refuse(ctx, "The number of boxes is negative. Fill in their arete_boxes.");
  if (count > 2000000000 - set->block_start[index])
    return fail(ctx, ARETE_TOO_LARGE,
                "There are %.0f boxes; the limit is 2e9. Process the data in parts.",
                (double)set->block_start[index] + (double)count);
  set->block_start[index + 1] = set->block_start[index] + count;
  set->dimensions = dimensions;
  set->spheres = spheres;
  set->has_wall |= block->kind == ARETE_WALL;
  set->exact_in_float &= block->points.type == ARETE_FLOAT32 &&
                         (block->kind == ARETE_CELL_BOUNDS || block->kind == ARETE_CORNER_PAIRS);
  return true;
}

static bool lacks_size(const arete_boxes *block) {
  return block->kind == ARETE_CUBES_AT_POINTS
             ? !block->edge_lengths.data && block->edge_length == ARETE_AUTOMATIC
             : block->kind == ARETE_SPHERES_AT_POINTS && !block->radii.data &&
                   block->radius == ARETE_AUTOMATIC;
}

/* Negative without points. A period stands for its axis, along which they may be unwrapped. */
static double longest_side(context *ctx, const arete_boxes *blocks, int count,
                           const double *period) {
  bounds box = empty_bounds();
  for (const arete_boxes *block = blocks; block < blocks + count; block++) {
    if (block->kind == ARETE_COLUMNS || !block->points.xyz ||
        (unsigned)block->points.type > ARETE_FLOAT64)
      continue;
    const bool at_points =
        block->kind == ARETE_CUBES_AT_POINTS || block->kind == ARETE_SPHERES_AT_POINTS;
    const bounds own =
        bounds_of_some_points(ctx, &block->points, at_points ? block->ignored : NULL);
    if (finite3(own.lower) && finite3(own.upper)) {
      include_point(&box, own.lower);
      include_point(&box, own.upper);
    }
  }
  box = bounds_over_ranks(ctx, box);
  vec3 size = sub3(box.upper, box.lower);
  for (int axis = 0; axis < 3; axis++)
    size.at[axis] = period[axis] > 0 ? period[axis] : size.at[axis];
  return greater(size.x, greater(size.y, size.z));
}

static bool choose_sizes(context *ctx, arete_boxes *blocks, int first_other, int count,
                         const double *period) {
  bool needed = false;
  for (int i = 0; i < count; i++)
    needed |= lacks_size(&blocks[i]);
  if (!on_any_rank(ctx, needed))
    return !failed(ctx);
  double side = longest_side(ctx, blocks, first_other, period);
  if (!(side > 0))
    side = longest_side(ctx, blocks, count, period);
  for (int i = 0; i < count; i++)
    if (lacks_size(&blocks[i])) {
      blocks[i].edge_length = 0.01 * (side > 0 ? side : 1);
      blocks[i].radius = blocks[i].edge_length / 2;
    }
  return !failed(ctx);
}

bool make_box_set(context *ctx, const arete_box_blocks *boxes, const arete_box_blocks *other,
                  const arete_box_options *options, box_set *set) {
  if (boxes->count < 0 || (other && other->count < 0))
    return refuse(ctx, "The number of blocks is negative. Fill in their arete_box_blocks.");
  const int count = boxes->count + (other ? other->count : 0);
  arete_boxes *blocks = NEW(ctx, arete_boxes, count);
  *set = (box_set){.blocks = blocks,
                   .block_start = NEW_ZEROED(ctx, int64_t, count + 1),
                   .block_count = count,
                   .dimensions = 3,
                   .two_sets = other != NULL,
                   .spheres_touch = options->touching,
                   .exact_in_float = options->padding == 0,
                   .padding = options->padding};
  if (!blocks || !set->block_start)
    return false;
  for (int i = 0; i < count; i++) {
    blocks[i] = other && i >= boxes->count ? other->blocks[i - boxes->count] : boxes->blocks[i];
    if (!add_block(ctx, i, set))
      return false;
    if (blocks[i].kind == ARETE_WALL && !triangulate_wall(ctx, &blocks[i])) {
      locate_error(ctx, i >= boxes->count, blocks[i].block_id);
      return false;
    }
  }
  for (int axis = 0; axis < MAXIMUM_AXES; axis++) {
    if (!check_nonnegative(ctx, "Period", options->period[axis], "length"))
      return false;
    set->periodic |= (set->period[axis] = options->period[axis]) > 0;
  }
  set->touching = options->touching || set->spheres;
  set->first_other = (int32_t)set->block_start[boxes->count];
  set->count = (int32_t)set->block_start[count];
  return choose_sizes(ctx, blocks, boxes->count, count, set->period);
}

enum { CHUNK = 512 };

static bool check_sizes(context *ctx, const char *name, double common, const arete_values *sizes,
                        const arete_boxes *boxes) {
  if (!sizes->data)
    return check_nonnegative(ctx, name, common, "length");
  if (!check_values(ctx, sizes))
    return false;
  int64_t first_bad = INT64_MAX;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : first_bad)
  for (int64_t start = 0; start < boxes->points.count; start += CHUNK) {
    double size[CHUNK];
    const int64_t count = min64(CHUNK, boxes->points.count - start);
    read_values(sizes, start, count, size);
    for (int64_t i = 0; i < count; i++)
      if (!(size[i] >= 0 && isfinite(size[i])) && !(boxes->ignored && boxes->ignored[start + i]))
        first_bad = min64(first_bad, start + i);
  }
  return first_bad == INT64_MAX || refuse(ctx,
                                          "%sArray is negative, NaN or infinite at point %" PRId64
                                          ". Correct that value or choose another array.",
                                          name, first_bad);
}

static bool check_columns(context *ctx, const arete_boxes *boxes, int axis) {
  if (!check_values(ctx, &boxes->minimum[axis]) || !check_values(ctx, &boxes->maximum[axis]))
    return false;
  int64_t row = INT64_MAX;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : row)
  for (int64_t start = 0; start < boxes->row_count; start += CHUNK) {
    double lower[CHUNK], upper[CHUNK];
    const int64_t count = min64(CHUNK, boxes->row_count - start);
    read_values(&boxes->minimum[axis], start, count, lower);
    read_values(&boxes->maximum[axis], start, count, upper);
    for (int64_t i = 0; i < count; i++)
      if (!(lower[i] <= upper[i]) && !(boxes->ignored && boxes->ignored[start + i]))
        row = min64(row, start + i);
  }
  if (row == INT64_MAX)
    return true;
  const double lower = size_at(&boxes->minimum[axis], 0, row),
               upper = size_at(&boxes->maximum[axis], 0, row);
  const char *from = boxes->minimum_name[axis], *to = boxes->maximum_name[axis];
  return refuse(ctx,
                "The box in row %" PRId64 " (counted from 0) %s along axis %d: '%.80s' is %.10g, "
                "and '%.80s' is %.10g. Correct or remove that row.",
                row, lower > upper ? "is inverted" : "has a NaN", axis + 1, from ? from : "minimum",
                lower, to ? to : "maximum", upper);
}

static bool check_block(context *ctx, const arete_boxes *boxes) {
  if (boxes->kind == ARETE_COLUMNS) {
    for (int axis = 0; boxes->row_count > 0 && axis < boxes->dimensions; axis++)
      if (!check_columns(ctx, boxes, axis))
        return false;
    return true;
  }
  if (boxes->kind == ARETE_CELL_BOUNDS)
    return check_used_points(ctx, &boxes->points, boxes->cells, ARETE_CELL_LISTS);
  if (!check_points(ctx, &boxes->points))
    return false;
  if (boxes->kind == ARETE_CUBES_AT_POINTS)
    return check_sizes(ctx, "EdgeLength", boxes->edge_length, &boxes->edge_lengths, boxes);
  if (boxes->kind == ARETE_SPHERES_AT_POINTS)
    return check_sizes(ctx, "Radius", boxes->radius, &boxes->radii, boxes);
  return true;
}

void locate_error(context *ctx, bool in_other, int32_t block_id) {
  char *error = ctx->status->error;
  const size_t used = strlen(error), room = sizeof ctx->status->error - used;
  if (ctx->status->code != ARETE_BAD_INPUT)
    return;
  if (block_id != 0)
    snprintf(error + used, room, " This is in block %d of %s.", block_id,
             in_other ? "Other" : "the input");
  else if (in_other)
    snprintf(error + used, room, " This is in Other.");
}

bool check_boxes(context *ctx, const box_set *set) {
  for (int i = 0; i < set->block_count; i++)
    if (!check_block(ctx, &set->blocks[i])) {
      locate_error(ctx, set->two_sets && set->block_start[i] >= set->first_other,
                   set->blocks[i].block_id);
      return false;
    }
  return true;
}
