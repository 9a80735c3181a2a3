#include "Parallel/Ranks/delivery.h"

/* Sorts by a part of each key. Items that agree in it are few. */
static bool sum_here(context *ctx, const uint64_t *keys, int32_t *values, int64_t count) {
  uint64_t *words = NEW(ctx, uint64_t, count);
  int32_t *sums = NEW(ctx, int32_t, count);
  if (!words || !sums)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    words[i] = hash_number(keys[i]) >> 34 << 32 | (uint64_t)i;
  if (!radix_sort(ctx, &words, count, 32, 62))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < count; first++) {
    int64_t end = first;
    while ((first == 0 || words[first - 1] >> 32 != words[first] >> 32) && end < count &&
           words[end] >> 32 == words[first] >> 32)
      end++;
    for (int64_t at = first; at < end; at++) {
      const int32_t item = (int32_t)words[at];
      const bool repeats = at > first && keys[(int32_t)words[at - 1]] == keys[item];
      uint32_t sum = repeats ? (uint32_t)sums[(int32_t)words[at - 1]] : 0;
      for (int64_t other = first; !repeats && other < end; other++)
        sum += keys[(int32_t)words[other]] == keys[item] ? values[(int32_t)words[other]] : 0;
      sums[item] = (int32_t)sum;
    }
  }
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    values[i] = sums[i];
  RELEASE(ctx, words, sums);
  return true;
}

/* Equal keys meet at the rank that they pick. */
static bool sum_over_ranks(context *ctx, const uint64_t *keys, int32_t *values, int64_t count) {
  int32_t *rank = NEW(ctx, int32_t, count);
  delivery route;
  if (!rank)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    rank[i] = (int32_t)(hash_number(keys[i]) % rank_count(ctx));
  if (!plan_delivery(ctx, rank, count, &route))
    return false;
  const uint64_t *met = deliver(ctx, &route, keys, sizeof *keys);
  int32_t *sums = deliver(ctx, &route, values, sizeof *values);
  return met && sums && sum_here(ctx, met, sums, route.count) &&
         take_answers(ctx, &route, sums, sizeof *sums, values);
}

bool sum_by_key(context *ctx, const uint64_t *keys, int32_t *values, int64_t count) {
  if (count < 0 || count > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "There are more than 2^31 keys. Process the data in parts.");
  return (ctx->ranks ? sum_over_ranks : sum_here)(ctx, keys, values, count);
}
