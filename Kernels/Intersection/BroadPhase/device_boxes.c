#include "Intersection/BroadPhase/device_search.h"

enum { MOST_ENTRIES_PER_BOX = 24, MOST_MISSES_PER_BOX = 150, CANDIDATES_AT_ONCE = 1 << 26 };

/* The device numbers the boxes through both sides. */
static void list_entries(const void *user, void *items, int64_t first, int64_t count) {
  const box_problem *problem = user;
  for (int64_t box = first; box < first + count; box++) {
    const bool other = box >= problem->side[0].count;
    const entry own = entry_at(&problem->side[other], other ? box - problem->side[0].count : box);
    ((device_entry *)items)[box - first] = (device_entry){own.box, own.foreign};
  }
}

static device_boxes upload_boxes(context *ctx, box_search *search, const box_problem *problem) {
  const box_set *set = search->set;
  const objects_on_device *objects = &search->on_device;
  const int64_t count = box_count(problem), ends = 2 * count * set->dimensions;
  if (!search->bounds)
    search->bounds =
        objects->bound ? objects->bound(ctx, objects->self) : bound_on_device(ctx, set);
  if (!search->hits && search->counts && !search->narrow_phase)
    search->hits = device_filled(ctx, set->count, sizeof(int32_t), 0);
  int32_t cut_start[MAXIMUM_AXES + 1] = {0};
  double *cuts = plan_grid_cuts(ctx, set, problem, cut_start);
  device_boxes all = {.count = count,
                      .first_other = problem->side[0].count,
                      .dimensions = set->dimensions,
                      .touching = set->touching || search->narrow_phase,
                      .cut_start = UPLOADED(ctx, cut_start, MAXIMUM_AXES + 1),
                      .cuts = UPLOADED(ctx, cuts, cut_start[set->dimensions]),
                      .bounds = search->bounds,
                      .cells = device_allocate(ctx, ends, sizeof(int32_t)),
                      .level = device_allocate(ctx, count, 1),
                      .hits = search->hits};
  release(ctx, cuts);
  if (count == set->count && !problem->side[0].entries &&
      !problem->side[problem->sides - 1].entries)
    return all;
  all.entries = upload_pieces(ctx, count, sizeof(device_entry), list_entries, problem);
  all.bounds = device_allocate(ctx, ends, sizeof(double));
  ctx->device->boxes->gather_bounds(ctx, search->bounds, set->count, &all);
  return all;
}

static void release_level(context *ctx, device_level *self) {
  RELEASE(ctx, self->keys, self->boxes, self->first_partner, self->first_candidate);
  *self = (device_level){0};
}

static void filter_level(context *ctx, box_search *search, const device_boxes *all,
                         const device_level *level) {
  const objects_on_device *objects = &search->on_device;
  const int64_t step =
      (int64_t)greater(1024, lesser(CANDIDATES_AT_ONCE, ctx->device->free_bytes(ctx) / 64));
  for (int64_t first = 0;
       first < level->candidates && keep_going(ctx, (double)first / (double)level->candidates);
       first += step) {
    const device_pairs found =
        ctx->device->boxes->filter(ctx, all, level, first, min64(step, level->candidates - first));
    take_device_pairs(ctx, search, objects->sift ? objects->sift(ctx, objects->self, found) : found,
                      !search->narrow_phase);
  }
  search->comparisons += level->candidates;
}

/* The candidates beyond ten for each pair, tested from a few runs of them. */
static int64_t wasted_tests(context *ctx, device_boxes all, const device_level *level) {
  enum { RUNS = 8, RUN = 4096 };
  if (level->candidates < max64(MOST_MISSES_PER_BOX / 2 * all.count, (int64_t)RUNS * RUN))
    return level->candidates;
  int64_t found = 0;
  all.hits = NULL;
  for (int run = 0; run < RUNS; run++) {
    const device_pairs some =
        ctx->device->boxes->filter(ctx, &all, level, run * (level->candidates / RUNS), RUN);
    found += some.count;
    release(ctx, some.pairs);
  }
  return (int64_t)((double)level->candidates * greater(0, 1 - 10.0 * (double)found / (RUNS * RUN)));
}

bool search_on_device(context *ctx, box_search *search, const box_problem *problem, bool *done) {
  const box_kernels *kernels = ctx->device->boxes;
  const device_boxes all = upload_boxes(ctx, search, problem);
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
      filter_level(ctx, search, &all, &level);
      release_level(ctx, &level);
    }
  release_level(ctx, &level);
  RELEASE(ctx, all.cut_start, all.cuts, all.entries ? all.bounds : NULL, all.entries, all.cells,
          all.level);
  return !failed(ctx);
}
