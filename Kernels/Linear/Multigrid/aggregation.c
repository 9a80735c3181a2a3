#include "Linear/Multigrid/aggregation.h"

static bool has_free_neighbourhood(const csr *a, int32_t row, double limit,
                                   const int32_t *aggregate) {
  for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++)
    if (a->value[at] < limit && aggregate[a->column[at]] != UNASSIGNED)
      return false;
  return limit < 0;
}

static int32_t strongest_aggregate(const csr *a, int32_t row, const int32_t *aggregate) {
  int32_t best = UNASSIGNED;
  double strongest = 0;
  for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++)
    if (a->value[at] < strongest && aggregate[a->column[at]] != UNASSIGNED) {
      strongest = a->value[at];
      best = aggregate[a->column[at]];
    }
  return best;
}

int32_t *aggregate_rows(context *ctx, const csr *a, double share, int32_t *count) {
  int32_t *seeded = NEW_UNSET(ctx, int32_t, a->rows), *aggregate = NEW(ctx, int32_t, a->rows);
  if (!seeded || !aggregate)
    return NULL;
  *count = 0;
  for (int32_t row = 0; row < a->rows; row++) {
    if (seeded[row] != UNASSIGNED)
      continue;
    const double limit = strength_limit(a, row, share);
    if (!has_free_neighbourhood(a, row, limit, seeded))
      continue;
    for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++)
      if (a->value[at] < limit)
        seeded[a->column[at]] = *count;
    seeded[row] = (*count)++;
  }
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++)
    aggregate[row] = seeded[row] != UNASSIGNED ? seeded[row] : strongest_aggregate(a, row, seeded);
  release(ctx, seeded);
  return aggregate;
}
