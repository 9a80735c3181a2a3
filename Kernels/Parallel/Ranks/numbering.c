#include "Parallel/Ranks/delivery.h"
#include "Parallel/Ranks/sharing.h"

enum { SAMPLES_PER_RANK = 64 };

/* Keys must be below 2^63. */
static int32_t *choose_sorters(context *ctx, const uint64_t *keys, int64_t count) {
  const int ranks = rank_count(ctx);
  list sample = {0};
  for (int64_t i = 0; i < count; i += divide_up(count, SAMPLES_PER_RANK))
    if (keys[i] != NO_KEY)
      PUSH(ctx, &sample, uint64_t, keys[i]);
  int64_t *first_key = NEW_ZEROED(ctx, int64_t, ranks);
  int32_t *sorter = NEW(ctx, int32_t, count);
  if (!first_key || !sorter || !pool_items(ctx, &sample, sizeof *keys))
    return NULL;
  const int64_t distinct = sort_distinct(sample.items, sample.count);
  for (int rank = 1; distinct > 0 && rank < ranks; rank++)
    first_key[rank] = ((const int64_t *)sample.items)[distinct * rank / ranks];
  for (int64_t i = 0; i < count; i++)
    sorter[i] = keys[i] == NO_KEY ? -1 : range_holding(first_key, ranks, (int64_t)keys[i]);
  RELEASE(ctx, sample.items, first_key);
  return sorter;
}

int32_t *number_keys(context *ctx, const uint64_t *keys, int64_t count, int64_t *distinct) {
  delivery route;
  int32_t *number = choose_sorters(ctx, keys, count);
  if (!number || !plan_delivery(ctx, number, count, &route))
    return NULL;
  uint64_t *came = deliver(ctx, &route, keys, sizeof *keys), *sorted = COPY(ctx, came, route.count);
  int32_t *answers = NEW(ctx, int32_t, route.count), kept = 0;
  if (failed(ctx) || !radix_sort(ctx, &sorted, route.count, 0, 63))
    return NULL;
  for (int64_t i = 0; i < route.count; i++)
    if (i == 0 || sorted[i] != sorted[kept - 1])
      sorted[kept++] = sorted[i];
  int64_t *start = rank_starts(ctx, kept);
  if (!start)
    return NULL;
  if ((*distinct = start[rank_count(ctx)]) > INT32_MAX)
    record_error(ctx, ARETE_TOO_LARGE,
                 "There are more than 2^31 clusters. Turn ComputeClusters off.");
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < route.count; i++)
    answers[i] = (int32_t)(start[own_rank(ctx)] +
                           range_holding((const int64_t *)sorted, kept, (int64_t)came[i]));
  take_answers(ctx, &route, answers, sizeof *answers, number);
  RELEASE(ctx, came, sorted, answers, start);
  release_delivery(ctx, &route);
  return failed(ctx) ? NULL : number;
}
