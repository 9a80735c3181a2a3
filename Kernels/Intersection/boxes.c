#include "Core/grouping.h"
#include "Intersection/box_grid.h"

#include <inttypes.h>
#include <string.h>

arete_box_options arete_box_defaults(void) {
  return (arete_box_options){.touching = true, .list_pairs = true, .maximum_pairs = 1e8};
}

void arete_box_result_free(arete_box_result *result) {
  FREE_ALL(result->counts, result->first, result->second);
  *result = (arete_box_result){0};
}

static bool is_length(double value) { return value >= 0 && isfinite(value); }

static bool check_edges(context *ctx, const arete_boxes *boxes) {
  if (!boxes->edge_lengths.data)
    return check_nonnegative(ctx, "EdgeLength", boxes->edge_length, "length");
  if (!check_values(ctx, &boxes->edge_lengths))
    return false;
  int64_t first_bad = INT64_MAX;
#pragma omp parallel for num_threads(ctx->threads) reduction(min : first_bad)
  for (int64_t i = 0; i < boxes->points.count; i++) {
    double edge = 0;
    read_values(&boxes->edge_lengths, i, 1, &edge);
    if (!is_length(edge))
      first_bad = min64(first_bad, i);
  }
  return first_bad == INT64_MAX ||
         refuse(ctx,
                "EdgeLengthArray is negative, NaN or infinite at point %" PRId64
                ". Correct that value or choose another array.",
                first_bad);
}

static bool count_boxes(context *ctx, const arete_boxes *boxes, int64_t *count) {
  switch (boxes->kind) {
  case ARETE_CUBES_AT_POINTS: *count = boxes->points.count; return true;
  case ARETE_CELL_BOUNDS:
    *count = 0;
    for (int i = 0; i < ARETE_CELL_LISTS; i++)
      *count += boxes->cells[i].count;
    return true;
  case ARETE_CORNER_PAIRS: *count = boxes->points.count / 2; return true;
  }
  return refuse(ctx, "Boxes is %d, which names no kind of box. Choose one from its list.",
                (int)boxes->kind);
}

static bool check_input(context *ctx, const arete_boxes *boxes, const arete_box_options *options,
                        int64_t *count) {
  if (!check_nonnegative(ctx, "Padding", options->padding, "length"))
    return false;
  if (!(options->maximum_pairs >= 0))
    return refuse(ctx, "MaximumPairs is %g. Use a number of 0 or more.", options->maximum_pairs);
  if (!count_boxes(ctx, boxes, count))
    return false;
  if (*count > 2000000000)
    return fail(ctx, ARETE_TOO_LARGE,
                "There are %" PRId64 " boxes; the limit is 2e9. Process the data in parts.",
                *count);
  if (!require_memory(ctx, 16.0 * (double)*count, "Process the data in parts.") ||
      !check_points(ctx, &boxes->points))
    return false;
  for (int i = 0; boxes->kind == ARETE_CELL_BOUNDS && i < ARETE_CELL_LISTS; i++)
    if (!check_cells(ctx, &boxes->cells[i], boxes->points.count))
      return false;
  return boxes->kind != ARETE_CUBES_AT_POINTS || check_edges(ctx, boxes);
}

/* Each slab keeps its pairs as 32-bit ids until their total is known. */
static bool search_slabs(context *ctx, box_search *search, list *pairs) {
  slab_workspace *workspaces = NEW_ZEROED(ctx, slab_workspace, ctx->threads);
  if (!workspaces)
    return false;
  PARALLEL_TASKS(ctx)
  for (int32_t slab = 0; slab < search->grid.slabs.cells; slab++) {
    slab_workspace own = workspaces[omp_get_thread_num()];
    const int64_t expected = own.pairs.count + own.pairs.count / 8;
    own.pairs = (list){0};
    if (!failed(ctx) && list_grow(ctx, &own.pairs, expected, sizeof(id_pair)))
      ISA_CALL(ctx, search_slab)(ctx, search, slab, &own);
    pairs[slab] = own.pairs;
    workspaces[omp_get_thread_num()] = own;
  }
  return !failed(ctx);
}

static int64_t first_member_from(const slab_lists *slabs, int32_t slab, int64_t id) {
  int64_t low = slabs->start[slab], high = slabs->start[slab + 1];
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    *(slabs->members[middle] < id ? &low : &high) = middle + (slabs->members[middle] < id);
  }
  return low;
}

/* By blocks of ids, which stay in cache while each slab adds its share. */
static int32_t *add_counts(context *ctx, const box_search *search) {
  enum { BLOCK = 1 << 16 };
  const slab_lists slabs = search->slabs;
  int32_t *counts = NEW(ctx, int32_t, search->set.count);
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < (counts ? search->set.count : 0); first += BLOCK) {
    const int64_t end = min64(first + BLOCK, search->set.count);
    memset(counts + first, 0, (size_t)(end - first) * sizeof *counts);
    for (int32_t slab = 0; slab < search->grid.slabs.cells; slab++)
      for (int64_t at = first_member_from(&slabs, slab, first);
           at < slabs.start[slab + 1] && slabs.members[at] < end; at++)
        counts[slabs.members[at]] += search->member_counts[at];
  }
  return counts;
}

static bool gather_pairs(context *ctx, list *pairs, int32_t slabs, arete_box_result *result) {
  if (!require_memory(ctx, 16.0 * (double)result->pair_count,
                      "Use smaller boxes, or turn ListPairs off to count the pairs only."))
    return false;
  int64_t *start = NEW(ctx, int64_t, slabs + 1);
  int64_t *first = result->first = NEW(ctx, int64_t, result->pair_count);
  int64_t *second = result->second = NEW(ctx, int64_t, result->pair_count);
  if (!start || !first || !second)
    return false;
  for (int32_t slab = 0; slab < slabs; slab++)
    start[slab] = pairs[slab].count;
  counts_to_offsets(start, slabs);
  PARALLEL_FOR(ctx)
  for (int32_t slab = 0; slab < slabs; slab++) {
    const id_pair *found = pairs[slab].items;
    for (int64_t i = 0, count = pairs[slab].count, at = start[slab]; i < count; i++) {
      first[at + i] = min64(found[i].first, found[i].second);
      second[at + i] = max64(found[i].first, found[i].second);
    }
    release(ctx, pairs[slab].items);
  }
  return true;
}

static bool intersect(context *ctx, const arete_boxes *boxes, const arete_box_options *options,
                      arete_box_result *result) {
  box_search search = {.set = {*boxes, 0, options->padding, options->touching},
                       .list_pairs = options->list_pairs,
                       .maximum_pairs = options->maximum_pairs};
  slab_lists slabs = {0};
  if (!check_input(ctx, boxes, options, &search.set.count) ||
      !plan_box_grid(ctx, &search.set, &search.grid) ||
      !fill_slabs(ctx, &search.set, &search.grid.slabs, &slabs))
    return false;
  search.slabs = slabs;
  search.member_counts = NEW(ctx, int32_t, search.slabs.start[search.grid.slabs.cells]);
  list *pairs = NEW_ZEROED(ctx, list, search.grid.slabs.cells);
  begin_stage(ctx, 0.1, 0.9);
  if (!search.member_counts || !pairs || !keep_going(ctx, 0) || !search_slabs(ctx, &search, pairs))
    return false;
  int32_t *counts = add_counts(ctx, &search);
  if (!counts)
    return false;
  RELEASE(ctx, search.slabs.members, search.member_counts);
  *result = (arete_box_result){
      .box_count = search.set.count, .pair_count = search.pair_count, .counts = counts};
  return !options->list_pairs || gather_pairs(ctx, pairs, search.grid.slabs.cells, result);
}

arete_code arete_intersect_boxes(const arete_boxes *boxes, const arete_box_options *options,
                                 arete_box_result *result, arete_status *status) {
  context ctx;
  if (context_begin(&ctx, &options->execution, status) && intersect(&ctx, boxes, options, result))
    HAND_OVER(&ctx, result->counts, result->first, result->second);
  else
    *result = (arete_box_result){0};
  return context_end(&ctx);
}
