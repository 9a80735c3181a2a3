#include "Intersection/BroadPhase/box_problem.h"
#include "Intersection/BroadPhase/device_kernels.h"

enum { MOST_ENTRIES_PER_BOX = 24, MOST_MISSES_PER_BOX = 150, CANDIDATES_AT_ONCE = 1 << 26 };

/* The device numbers the boxes through both sides. */
static entry entry_of(const box_problem *problem, int64_t box) {
  const bool other = box >= problem->side[0].count;
  return entry_at(&problem->side[other], other ? box - problem->side[0].count : box);
}

static bool are_equal_cubes(const box_set *set, const box_problem *problem) {
  const arete_boxes *block = set->blocks;
  return set->block_count == 1 && !problem->side[0].entries &&
         problem->side[0].count == set->count && block->kind == ARETE_CUBES_AT_POINTS &&
         !block->edge_lengths.data && !block->ignored;
}

static void upload_bounds(context *ctx, const box_set *set, const box_problem *problem,
                          device_boxes *all) {
  double *ends = NEW(ctx, double, 2 * all->count * all->dimensions);
  uint8_t *foreign = NEW(ctx, uint8_t, all->count);
  for (int s = 0; !failed(ctx) && s < problem->sides; s++) {
    const box_group *group = &problem->side[s];
    PARALLEL_FOR(ctx)
    for (int64_t start = 0; start < group->count; start += BOX_BATCH) {
      box_batch batch;
      const int64_t first = start + (s ? problem->side[0].count : 0);
      for (int i = 0, count = ISA_CALL(ctx, read_boxes)(set, group, start, &batch); i < count;
           i++) {
        foreign[first + i] = entry_at(group, start + i).foreign;
        for (int64_t axis = 0; axis < all->dimensions; axis++) {
          ends[2 * axis * all->count + first + i] = batch.lower[axis][i];
          ends[(2 * axis + 1) * all->count + first + i] = batch.upper[axis][i];
        }
      }
    }
  }
  all->bounds = UPLOADED(ctx, ends, 2 * all->count * all->dimensions);
  all->foreign = UPLOADED(ctx, foreign, all->count);
  RELEASE(ctx, ends, foreign);
}

static device_boxes upload_boxes(context *ctx, const box_search *search,
                                 const box_problem *problem) {
  const box_set *set = search->set;
  const int64_t count = box_count(problem), ends = 2 * count * set->dimensions;
  int32_t cut_start[MAXIMUM_AXES + 1] = {0};
  double *cuts = plan_grid_cuts(ctx, set, problem, cut_start);
  device_boxes all = {.count = count,
                      .first_other = problem->side[0].count,
                      .dimensions = set->dimensions,
                      .touching = set->touching || search->narrow_phase,
                      .cut_start = UPLOADED(ctx, cut_start, MAXIMUM_AXES + 1),
                      .cuts = UPLOADED(ctx, cuts, cut_start[set->dimensions]),
                      .cells = device_allocate(ctx, ends, sizeof(int32_t)),
                      .level = device_allocate(ctx, count, 1),
                      .hits = search->counts && !search->narrow_phase
                                  ? device_allocate(ctx, count, sizeof(int32_t))
                                  : NULL};
  release(ctx, cuts);
  if (!are_equal_cubes(set, problem)) {
    upload_bounds(ctx, set, problem, &all);
    return all;
  }
  const arete_points *centres = &set->blocks->points;
  device_block *xyz = uploaded(ctx, centres->xyz, 3 * count, size_of_type(centres->type));
  all.bounds = device_allocate(ctx, ends, sizeof(double));
  ctx->device->boxes->bound_cubes(ctx, &all, xyz, centres->type == ARETE_FLOAT32,
                                  set->blocks->edge_length / 2, set->padding);
  release(ctx, xyz);
  return all;
}

static void release_level(context *ctx, device_level *self) {
  RELEASE(ctx, self->keys, self->boxes, self->first_partner, self->first_candidate);
  *self = (device_level){0};
}

/* Turns a run of the device's pairs into ids, and leaves those that the narrow phase keeps. */
static int test_run(const box_search *search, const box_problem *problem, id_pair *pairs,
                    int count) {
  uint8_t keep[NARROW_BATCH];
  for (int i = 0; i < count; i++) {
    const int32_t a = entry_of(problem, pairs[i].first).box,
                  b = entry_of(problem, pairs[i].second).box;
    pairs[i] = (id_pair){a < b ? a : b, a < b ? b : a};
  }
  if (!search->narrow_phase)
    return count;
  search->narrow_phase(search->objects, pairs, count, keep);
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (keep[i])
      pairs[kept++] = pairs[i];
  return kept;
}

static void take_pairs(hit_sink *sink, const box_problem *problem, const device_block *there,
                       int64_t count) {
  context *ctx = sink->ctx;
  const box_search *search = sink->search;
  if (!search->narrow_phase && !search->list_pairs && !search->clusters) {
    deliver_pairs(sink, NULL, (int)count);
    return;
  }
  const int64_t runs = divide_up(count, NARROW_BATCH);
  id_pair *pairs = NEW(ctx, id_pair, count);
  int *kept = NEW(ctx, int, runs);
  download(ctx, there, 0, count * (int64_t)sizeof *pairs, pairs);
  if (failed(ctx))
    return;
  PARALLEL_FOR(ctx)
  for (int64_t run = 0; run < runs; run++)
    kept[run] = test_run(search, problem, pairs + run * NARROW_BATCH,
                         (int)min64(NARROW_BATCH, count - run * NARROW_BATCH));
  for (int64_t run = 0; run < runs && deliver_pairs(sink, pairs + run * NARROW_BATCH, kept[run]);
       run++)
    for (int64_t i = run * NARROW_BATCH;
         search->narrow_phase && search->counts && i < run * NARROW_BATCH + kept[run]; i++) {
      search->counts[pairs[i].first]++;
      search->counts[pairs[i].second]++;
    }
  RELEASE(ctx, pairs, kept);
}

static void filter_level(hit_sink *sink, const box_problem *problem, const device_boxes *all,
                         const device_level *level) {
  context *ctx = sink->ctx;
  const int64_t step =
      (int64_t)greater(1024, lesser(CANDIDATES_AT_ONCE, ctx->device->free_bytes(ctx) / 64));
  device_block *pairs = device_allocate(ctx, min64(step, level->candidates), sizeof(id_pair));
  for (int64_t first = 0;
       first < level->candidates && keep_going(ctx, (double)first / (double)level->candidates);
       first += step)
    take_pairs(sink, problem, pairs,
               ctx->device->boxes->filter(ctx, all, level, first,
                                          min64(step, level->candidates - first), pairs));
  sink->search->comparisons += level->candidates;
  release(ctx, pairs);
}

/* The candidates beyond ten for each pair, tested from a few runs of them. */
static int64_t wasted_tests(context *ctx, device_boxes all, const device_level *level) {
  enum { RUNS = 8, RUN = 4096 };
  if (level->candidates < max64(MOST_MISSES_PER_BOX / 2 * all.count, (int64_t)RUNS * RUN))
    return level->candidates;
  device_block *pairs = device_allocate(ctx, RUN, sizeof(id_pair));
  int64_t found = 0;
  all.hits = NULL;
  for (int run = 0; run < RUNS; run++)
    found +=
        ctx->device->boxes->filter(ctx, &all, level, run * (level->candidates / RUNS), RUN, pairs);
  release(ctx, pairs);
  return (int64_t)((double)level->candidates * greater(0, 1 - 10.0 * (double)found / (RUNS * RUN)));
}

static void add_hits(context *ctx, const box_problem *problem, const device_boxes *all,
                     int32_t *counts) {
  int32_t *hits = NEW(ctx, int32_t, all->count);
  download(ctx, all->hits, 0, all->count * (int64_t)sizeof *hits, hits);
  PARALLEL_FOR(ctx)
  for (int64_t box = 0; box < (hits ? all->count : 0); box++)
    counts[entry_of(problem, box).box] += hits[box];
  release(ctx, hits);
}

bool search_on_device(hit_sink *sink, const box_problem *problem, bool *done) {
  context *ctx = sink->ctx;
  const box_kernels *kernels = ctx->device->boxes;
  const device_boxes all = upload_boxes(ctx, sink->search, problem);
  const int64_t most = min64(MOST_ENTRIES_PER_BOX * all.count, INT32_MAX);
  int32_t used[GRID_LEVELS];
  kernels->place_boxes(ctx, &all, used);
  /* Downward to weigh the work, which leaves the first level ready; then upward to do it. */
  device_level level = {0};
  int64_t allowed = MOST_MISSES_PER_BOX * all.count;
  for (int index = GRID_LEVELS - 1; index >= 0 && allowed >= 0; index--)
    if (used[index]) {
      release_level(ctx, &level);
      level.level = index;
      kernels->sort_level(ctx, &all, most, &level);
      allowed = level.keys ? allowed - wasted_tests(ctx, all, &level) : -1;
    }
  *done = allowed >= 0;
  for (int index = level.level; *done && index < GRID_LEVELS && !failed(ctx); index++)
    if (used[index]) {
      level.level = index;
      if (!level.keys)
        kernels->sort_level(ctx, &all, most, &level);
      filter_level(sink, problem, &all, &level);
      release_level(ctx, &level);
    }
  if (*done && all.hits)
    add_hits(ctx, problem, &all, sink->search->counts);
  release_level(ctx, &level);
  RELEASE(ctx, all.cut_start, all.cuts, all.bounds, all.cells, all.foreign, all.level, all.hits);
  return !failed(ctx);
}
