#include "Intersection/Pairs/box_pairs.h"
#include "Core/disjoint_sets.h"
#include "Intersection/Pairs/spheres.h"
#include "Intersection/Periods/periods.h"

#include <stdio.h>

#define LONG_LIST                                                                                 \
  "More than %.0f pairs intersect. Use smaller boxes, turn ListPairs off to count them only, or " \
  "raise MaximumPairs."

bool refuse_long_list(context *ctx, const arete_box_options *options) {
  return fail(ctx, ARETE_TOO_LARGE, LONG_LIST, options->maximum_pairs);
}

/* The lesser of what the user allows and what fits. */
static void limit_pairs(const context *ctx, const arete_box_options *options, box_search *search,
                        char *message, size_t size) {
  const double bytes = 24 + 8 * options->list_blocks + 8 * search->set->spheres,
               room = ctx->bytes_available - working_bytes_per_box * search->set->count,
               fitting = floor(room / bytes);
  search->too_many = message;
  search->most_pairs = options->list_pairs ? lesser(options->maximum_pairs, fitting) : INFINITY;
  if (options->maximum_pairs <= fitting)
    snprintf(message, size, LONG_LIST, options->maximum_pairs);
  else
    snprintf(
        message, size,
        "More than %.0f pairs intersect, and their list would not fit in the %.3g GB of memory "
        "that are available. Use smaller boxes, or turn ListPairs off to count them only.",
        fitting, ctx->bytes_available / 1e9);
}

static void count_all_pairs(box_search *search) {
  const box_set *set = search->set;
  const int32_t others = set->count - set->first_other;
  for (int32_t box = 0; box < set->count; box++) {
    search->counts[box] = !set->two_sets           ? set->count - 1
                          : box < set->first_other ? others
                                                   : set->first_other;
    if (search->clusters)
      search->clusters[box] = 0;
  }
}

static bool find_pairs(context *ctx, box_search *search) {
  const box_set *set = search->set;
  const int64_t count = set->count, possible = set->two_sets
                                                   ? set->first_other * (count - set->first_other)
                                                   : count * (count - 1) / 2;
  const double share = sampled_share_of_pairs(ctx, set);
  const dense_set kind = share == 1 && !set->spheres ? classify_dense_set(ctx, set) : MIXED_SET;
  if (kind == NONE_MEET)
    return true;
  if (kind == ALL_MEET && (double)possible > search->most_pairs)
    return fail(ctx, ARETE_TOO_LARGE, "%s", search->too_many);
  if (kind == ALL_MEET && !search->list_pairs) {
    count_all_pairs(search);
    search->pair_count = possible;
    return true;
  }
  /* A list that looks too long is counted first, so that it is refused before it takes memory. */
  box_search trial = *search;
  trial.list_pairs = false;
  trial.counts = trial.clusters = NULL;
  begin_stage(ctx, 0.05, 0.1);
  if (share * (double)possible > search->most_pairs && !search_boxes(ctx, &trial))
    return false;
  begin_stage(ctx, 0.1, 0.9);
  return search_boxes(ctx, search);
}

typedef struct set_in_context {
  const context *ctx;
  const box_set *set;
} set_in_context;

/* A sphere that only nearly meets a long cell's box may meet the cell across a border, and is
 * found there. */
static void test_unmoved_spheres(const void *objects, const id_pair *pairs, int count,
                                 uint8_t *keep) {
  const set_in_context *self = objects;
  test_spheres(self->set, pairs, count, keep);
  for (int i = 0; i < count; i++) {
    if (!keep[i])
      continue;
    double given[4 * MAXIMUM_AXES];
    read_rows(self->ctx, self->set, (int32_t[]){pairs[i].first, pairs[i].second}, 2, given);
    for (int at = 0; at < 6; at += 2)
      keep[i] &= intervals_meet(given[at], given[at + 1], given[6 + at], given[7 + at], true);
  }
}

static bool find_unmoved_pairs(context *ctx, box_search *search) {
  const box_set *set = search->set;
  if (!set->has_wall || !is_tight(set))
    return find_pairs(ctx, search);
  const set_in_context objects = {ctx, set};
  search->narrow_phase = test_unmoved_spheres;
  search->objects = &objects;
  const bool found = find_pairs(ctx, search);
  search->narrow_phase = test_spheres;
  search->objects = set;
  return found;
}

bool find_box_pairs(context *ctx, const box_set *set, const arete_box_options *options,
                    box_search *search) {
  *search = (box_search){.set = set,
                         .narrow_phase = set->spheres ? test_spheres : NULL,
                         .objects = set,
                         .list_pairs = options->list_pairs,
                         .may_list_on_device = true,
                         .counts = NEW_ZEROED(ctx, int32_t, set->count),
                         .clusters = options->compute_clusters ? new_sets(ctx, set->count) : NULL};
  char too_many[256];
  limit_pairs(ctx, options, search, too_many, sizeof too_many);
  const bool found = !failed(ctx) && find_unmoved_pairs(ctx, search) &&
                     (!set->periodic || search_across_borders(ctx, search));
  search->too_many = NULL;
  return found;
}

typedef struct export_job {
  const box_set *set;
  run_exporter *export_run;
  const arete_box_result *result;
  int64_t first;
  bool with_gaps;
} export_job;

static void export_piece(const void *user, void *pairs, int64_t first, int64_t count) {
  const export_job *job = user;
  job->export_run(job->set, (pair_run){pairs, .count = count}, job->first + first, job->result);
  if (job->with_gaps)
    measure_gaps(job->set, pairs, count, job->result->gaps + job->first + first);
}

static void export_column(context *ctx, const export_job *job, pair_run run, int64_t first,
                          list *scratch) {
  const arete_points *points = &job->set->blocks->points;
  vec3 *centres = reuse(ctx, scratch, run.column_length, sizeof *centres);
  if (!centres)
    return;
  fetch_centres(points, run.column, run.column_length, centres);
  for (int64_t start = 0; start < run.count; start += NARROW_BATCH) {
    const int32_t *hits = run.column + run.column_length + start;
    const int count = (int)min64(NARROW_BATCH, run.count - start);
    const int64_t at = job->first + first + start;
    id_pair pairs[NARROW_BATCH];
    expand_hits(run.column, centres, job->set->blocks->radius, hits, count, pairs,
                job->result->gaps + at);
    job->export_run(job->set, (pair_run){pairs, .count = count}, at, job->result);
  }
}

static bool export_search(context *ctx, const box_search *search, export_job job) {
  const device_pairs *listed = search->device_runs.items;
  for (int64_t i = 0; i < search->device_runs.count && keep_going(ctx, 0);
       job.first += listed[i++].count) {
    export_job own = job;
    own.with_gaps &= !listed[i].gaps;
    download_pieces(ctx, listed[i].pairs, listed[i].count, sizeof(id_pair), export_piece, &own);
    if (listed[i].gaps)
      download(ctx, listed[i].gaps, 0, listed[i].count * (int64_t)sizeof(double),
               job.result->gaps + job.first);
    RELEASE(ctx, listed[i].pairs, listed[i].gaps);
  }
  const int64_t run_count = search->runs.count;
  const pair_run *runs = search->runs.items;
  int64_t *start = NEW(ctx, int64_t, run_count + 1);
  if (!start)
    return false;
  for (int64_t run = 0; run < run_count; run++)
    start[run] = runs[run].count;
  counts_to_offsets(ctx, start, run_count);
  /* Chunk by chunk, so that the list grows into the memory that they give back. */
  void **chunks = search->chunks.items;
  PARALLEL_TASKS(ctx)
  for (int64_t chunk = 0; chunk < search->chunks.count; chunk++) {
    if (!keep_going(ctx, (double)chunk / (double)search->chunks.count))
      continue;
    list scratch = {0};
    for (int64_t run = 0; run < run_count; run++)
      if (runs[run].chunk == chunks[chunk] && runs[run].column)
        export_column(ctx, &job, runs[run], start[run], &scratch);
      else if (runs[run].chunk == chunks[chunk])
        export_piece(&job, (void *)runs[run].pairs, start[run], runs[run].count);
    RELEASE(ctx, chunks[chunk], scratch.items);
  }
  return !failed(ctx);
}

bool export_pairs(context *ctx, const box_search *searches, int count, run_exporter *export_run,
                  bool with_blocks, arete_box_result *result) {
  const int64_t pairs = result->pair_count;
  begin_stage(ctx, 0.9, 1);
  result->first = NEW(ctx, int64_t, pairs);
  result->second = NEW(ctx, int64_t, pairs);
  result->first_block = with_blocks ? NEW(ctx, int32_t, pairs) : NULL;
  result->second_block = with_blocks ? NEW(ctx, int32_t, pairs) : NULL;
  result->gaps = searches[count - 1].set->spheres ? NEW(ctx, double, pairs) : NULL;
  for (int64_t index = 0, first = 0; index < count && !failed(ctx);
       first += searches[index++].pair_count)
    export_search(
        ctx, &searches[index],
        (export_job){searches[index].set, export_run, result, first, result->gaps != NULL});
  return !failed(ctx);
}
