#include "Core/disjoint_sets.h"
#include "Core/grouping.h"
#include "Intersection/box_crowds.h"
#include "Intersection/box_search.h"
#include "Intersection/spheres.h"

#include <stdio.h>

arete_box_options arete_box_defaults(void) {
  return (arete_box_options){.touching = true, .list_pairs = true, .maximum_pairs = 1e8};
}

#define RESULT_ARRAYS(result)                                                 \
  (result)->counts, (result)->first, (result)->second, (result)->first_block, \
      (result)->second_block, (result)->gaps, (result)->cluster_ids

void arete_box_result_free(arete_box_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_box_result){0};
}

static const double working_bytes_per_box = 20;

/* The lesser of what the user allows and what fits. */
static void limit_pairs(const context *ctx, const arete_box_options *options, box_search *search,
                        char *message, size_t size) {
  const double bytes = 24 + 8 * options->list_blocks + 8 * search->set->spheres,
               room = ctx->bytes_available - working_bytes_per_box * search->set->count,
               fitting = floor(room / bytes);
  search->too_many = message;
  search->most_pairs = options->list_pairs ? lesser(options->maximum_pairs, fitting) : INFINITY;
  if (options->maximum_pairs <= fitting)
    snprintf(message, size,
             "More than %.0f pairs intersect. Use smaller boxes, turn ListPairs off to count them "
             "only, or raise MaximumPairs.",
             options->maximum_pairs);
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
  const crowd kind = share == 1 && !set->spheres ? classify_crowd(ctx, set) : MIXED_CROWD;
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

static void export_run(const box_set *set, pair_run run, int64_t at, const arete_box_result *to) {
  int64_t *first = to->first + at, *second = to->second + at;
  for (int64_t i = 0; i < run.count; i++) {
    first[i] = run.pairs[i].first;
    second[i] = run.pairs[i].second;
  }
  for (int64_t i = 0; to->gaps && i < run.count; i++)
    to->gaps[at + i] = sphere_gap(set, run.pairs[i]);
  for (int64_t i = 0; (set->block_count > 1 || to->first_block) && i < run.count; i++) {
    const int a = block_holding(set->block_start, set->block_count, first[i]),
              b = block_holding(set->block_start, set->block_count, second[i]);
    first[i] -= set->block_start[a];
    second[i] -= set->block_start[b];
    if (to->first_block) {
      to->first_block[at + i] = set->blocks[a].block_id;
      to->second_block[at + i] = set->blocks[b].block_id;
    }
  }
}

static bool export_pairs(context *ctx, const box_search *search, bool with_blocks,
                         arete_box_result *result) {
  const int64_t count = search->pair_count, run_count = search->runs.count;
  const pair_run *runs = search->runs.items;
  int64_t *start = NEW(ctx, int64_t, run_count + 1);
  result->first = NEW(ctx, int64_t, count);
  result->second = NEW(ctx, int64_t, count);
  result->first_block = with_blocks ? NEW(ctx, int32_t, count) : NULL;
  result->second_block = with_blocks ? NEW(ctx, int32_t, count) : NULL;
  result->gaps = search->set->spheres ? NEW(ctx, double, count) : NULL;
  if (!start || failed(ctx))
    return false;
  for (int64_t run = 0; run < run_count; run++)
    start[run] = runs[run].count;
  counts_to_offsets(start, run_count);
  /* Chunk by chunk, so that the list grows into the memory that they give back. */
  void **chunks = search->chunks.items;
  PARALLEL_TASKS(ctx)
  for (int64_t chunk = 0; chunk < search->chunks.count; chunk++) {
    for (int64_t run = 0; run < run_count; run++)
      if (runs[run].chunk == chunks[chunk])
        export_run(search->set, runs[run], start[run], result);
    release(ctx, chunks[chunk]);
  }
  return true;
}

static bool intersect(context *ctx, const arete_box_blocks *boxes, const arete_box_blocks *other,
                      const arete_box_options *options, arete_box_result *result) {
  if (!(options->maximum_pairs >= 0))
    return refuse(ctx, "MaximumPairs is %g. Use a number of 0 or more.", options->maximum_pairs);
  box_set set;
  if (!check_nonnegative(ctx, "Padding", options->padding, "length") ||
      !make_box_set(ctx, boxes, other, options, &set) ||
      !require_memory(ctx, working_bytes_per_box * set.count, "Process the data in parts.") ||
      !check_boxes(ctx, &set))
    return false;
  box_search search = {.set = &set,
                       .judge = set.spheres ? judge_spheres : NULL,
                       .objects = &set,
                       .list_pairs = options->list_pairs,
                       .counts = NEW_ZEROED(ctx, int32_t, set.count),
                       .clusters = options->compute_clusters ? new_sets(ctx, set.count) : NULL};
  char too_many[256];
  limit_pairs(ctx, options, &search, too_many, sizeof too_many);
  if (failed(ctx) || !find_pairs(ctx, &search))
    return false;
  *result = (arete_box_result){.box_count = set.count,
                               .pair_count = search.pair_count,
                               .counts = search.counts,
                               .comparisons = search.comparisons,
                               .cluster_ids = search.clusters,
                               .cluster_count =
                                   search.clusters ? number_sets(search.clusters, set.count) : 0};
  return !options->list_pairs || export_pairs(ctx, &search, options->list_blocks, result);
}

arete_code arete_intersect_box_blocks(const arete_box_blocks *boxes, const arete_box_blocks *other,
                                      const arete_box_options *options, arete_box_result *result,
                                      arete_status *status) {
  context ctx;
  *result = (arete_box_result){0};
  context_begin(&ctx, &options->execution, status);
  do {
    if (!failed(&ctx) && intersect(&ctx, boxes, other, options, result))
      HAND_OVER(&ctx, RESULT_ARRAYS(result));
    else
      *result = (arete_box_result){0};
  } while (start_again_on_cpu(&ctx));
  return context_end(&ctx);
}

arete_code arete_intersect_boxes(const arete_boxes *boxes, const arete_box_options *options,
                                 arete_box_result *result, arete_status *status) {
  return arete_intersect_box_blocks(&(arete_box_blocks){boxes, 1}, NULL, options, result, status);
}
