#include "Intersection/Periods/periods.h"

#include <float.h>

/* In periods. Below 1.5, no two boxes meet after more than one lap. */
static const double widest_spread = 1.25;
/* A sphere is tested against each of its images along a wall's cell. */
static const double most_images = 1e4;

static void survey_group(context *ctx, const box_set *set, box_group whole, axis_survey *surveys) {
  axis_survey of_span[MOST_SPANS][MAXIMUM_AXES];
  const axis_survey none = {-INFINITY, -INFINITY, -INFINITY, 0};
  FOR_EACH_SPAN (ctx, whole.count, span) {
    const box_group group =
        part_of(whole, span_start(whole.count, span), span_start(whole.count, span + 1));
    axis_survey own[MAXIMUM_AXES];
    for (int axis = 0; axis < MAXIMUM_AXES; axis++)
      own[axis] = none;
    for (int64_t start = 0; start < group.count; start += BOX_BATCH) {
      box_batch batch;
      const int count = ISA_CALL(ctx, read_boxes)(set, &group, start, &batch);
      for (int axis = 0; axis < set->dimensions; axis++)
        if (set->period[axis] > 0)
          ISA_CALL(ctx, survey_batch)(batch.lower[axis], batch.upper[axis], count, &own[axis]);
    }
    memcpy(of_span[span], own, sizeof own);
  }
  for (int axis = 0; axis < MAXIMUM_AXES; axis++) {
    axis_survey *all = &surveys[axis];
    *all = none;
    for (int span = 0; span < span_count(whole.count); span++) {
      const axis_survey own = of_span[span][axis];
      *all = (axis_survey){greater(all->less_start, own.less_start),
                           greater(all->last_start, own.last_start), greater(all->end, own.end),
                           greater(all->size, own.size)};
    }
  }
}

void survey_boxes(context *ctx, box_set *set) {
  survey_group(ctx, set, (box_group){NULL, 0, set->count}, set->survey);
}

static double laps_before(double coordinate, double period) {
  return period > 0 && isfinite(coordinate) ? period * floor(coordinate / period) : 0;
}

static vec3 all_laps_before(const box_set *set, vec3 point) {
  return make3(laps_before(point.x, set->period[0]), laps_before(point.y, set->period[1]),
               laps_before(point.z, set->period[2]));
}

static void wrap_points(context *ctx, const box_set *set, arete_boxes *block) {
  vec3 *points = NEW(ctx, vec3, block->points.count);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < (points ? block->points.count : 0); i++) {
    const vec3 point = point_at(&block->points, i);
    points[i] = sub3(point, all_laps_before(set, point));
  }
  block->points = (arete_points){points, ARETE_FLOAT64, block->points.count};
}

/* A cell moves as a whole, so each gets points of its own. */
static void wrap_wall(context *ctx, const box_set *set, arete_boxes *block) {
  arete_cells *cells = block->cells;
  const int64_t count = cell_start(cells, cells->count);
  vec3 *points = NEW(ctx, vec3, count);
  int32_t *corners = NEW(ctx, int32_t, count);
  if (failed(ctx))
    return;
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < cells->count; cell++) {
    const int64_t start = cell_start(cells, cell), end = cell_start(cells, cell + 1);
    bounds box = empty_bounds();
    for (int64_t at = start; at < end; at++)
      include_point(&box, points[at] = point_at(&block->points, cell_point(cells, at)));
    for (int64_t at = start; at < end; at++) {
      points[at] = sub3(points[at], all_laps_before(set, box.lower));
      corners[at] = (int32_t)at;
    }
  }
  block->points = (arete_points){points, ARETE_FLOAT64, count};
  cells->connectivity = corners;
}

/* Into columns. A box that takes no part keeps its inverted bounds. */
static void wrap_rows(context *ctx, box_set bare, int index, arete_boxes *block) {
  const box_group group = part_of((box_group){NULL, 0, bare.count}, bare.block_start[index],
                                  bare.block_start[index + 1]);
  const int64_t width = 2 * (int64_t)bare.dimensions;
  double *rows = NEW(ctx, double, group.count *width);
  bare.padding = 0;
  if (!rows)
    return;
  PARALLEL_FOR(ctx)
  for (int64_t start = 0; start < group.count; start += BOX_BATCH) {
    box_batch batch;
    const int count = ISA_CALL(ctx, read_boxes)(&bare, &group, start, &batch);
    double *next = rows + start * width;
    for (int i = 0; i < count; i++)
      for (int axis = 0; axis < bare.dimensions; axis++) {
        const double laps = laps_before(batch.lower[axis][i], bare.period[axis]);
        *next++ = batch.lower[axis][i] - laps;
        *next++ = batch.upper[axis][i] - laps;
      }
  }
  block->kind = ARETE_COLUMNS;
  set_columns(block, rows, group.count, bare.dimensions);
}

static bool wrap_blocks(context *ctx, box_set *set) {
  arete_boxes *blocks = COPY(ctx, set->blocks, set->block_count);
  for (int index = 0; !failed(ctx) && index < set->block_count; index++) {
    arete_boxes *block = &blocks[index];
    if (block->kind == ARETE_CUBES_AT_POINTS || block->kind == ARETE_SPHERES_AT_POINTS)
      wrap_points(ctx, set, block);
    else if (set->has_wall)
      wrap_wall(ctx, set, block);
    else
      wrap_rows(ctx, *set, index, block);
  }
  if (failed(ctx))
    return false;
  set->blocks = blocks;
  set->exact_in_float = false;
  survey_boxes(ctx, set);
  return true;
}

static bool join_surveys(context *ctx, axis_survey *all) {
  return reduce_over_ranks(ctx, (double *)all,
                           MAXIMUM_AXES * (int64_t)(sizeof *all / sizeof(double)), ARETE_MAXIMUM);
}

/* The first along which a box is longer than half the period, or else -1. */
static int axis_too_short(const box_set *set, const axis_survey *all) {
  for (int axis = 0; axis < MAXIMUM_AXES; axis++) {
    const double period = set->period[axis],
                 reach = greater(fabs(all[axis].less_start), fabs(all[axis].end));
    if (period > 0 && (all[axis].size == INFINITY ||
                       all[axis].size > period / 2 * (1 + 0x1p-46) +
                                            lesser(2 * DBL_EPSILON * reach, 1e-6 * period)))
      return axis;
  }
  return -1;
}

static bool check_lengths(context *ctx, const box_set *set, const axis_survey *all) {
  const int axis = axis_too_short(set, all);
  return axis < 0 ||
         refuse(ctx,
                "Period is %.10g along axis %d, less than twice the largest object, which is "
                "%.10g long with its padding. Use a longer period or smaller objects.",
                set->period[axis], axis + 1, all[axis].size);
}

/* Only the spheres need be short. */
static bool check_beside_wall(context *ctx, const box_set *set, const axis_survey *all) {
  box_group spheres = {NULL, 0, 0};
  for (int i = 0; i < set->block_count; i++)
    if (set->blocks[i].kind == ARETE_SPHERES_AT_POINTS)
      spheres =
          part_of((box_group){NULL, 0, set->count},
                  spheres.count > 0 ? spheres.first : set->block_start[i], set->block_start[i + 1]);
  axis_survey of_spheres[MAXIMUM_AXES];
  survey_group(ctx, set, spheres, of_spheres);
  if (!join_surveys(ctx, of_spheres) || !check_lengths(ctx, set, of_spheres))
    return false;
  double images = 1;
  for (int axis = 0; axis < 3; axis++)
    images *= set->period[axis] > 0 ? greater(all[axis].size / set->period[axis], 1) : 1;
  return images <= most_images ||
         refuse(ctx,
                "The cells of the wall span %.3g repeats of the Period; the limit is %.0f. Cut the "
                "wall to one with Clip.",
                images, most_images);
}

bool fit_into_periods(context *ctx, box_set *set) {
  axis_survey all[MAXIMUM_AXES];
  survey_boxes(ctx, set);
  memcpy(all, set->survey, sizeof all);
  if (!join_surveys(ctx, all))
    return false;
  bool spread = false;
  for (int axis = 0; axis < MAXIMUM_AXES; axis++) {
    const double period = set->period[axis];
    if (period > 0 && axis >= set->dimensions && set->block_count > 0)
      return refuse(ctx, "Period is set for axis %d, and the boxes have %d. Set it to 0 there.",
                    axis + 1, set->dimensions);
    spread |= period > 0 && all[axis].last_start + all[axis].less_start > widest_spread * period;
  }
  /* Where all start within one period, a long cell meets a sphere within one lap or not at all. */
  if (axis_too_short(set, all) >= 0 && on_any_rank(ctx, set->has_wall))
    return check_beside_wall(ctx, set, all) && wrap_blocks(ctx, set);
  return !failed(ctx) && check_lengths(ctx, set, all) && (!spread || wrap_blocks(ctx, set));
}
