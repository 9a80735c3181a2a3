#include "Linear/Multigrid/aggregation.h"
#include "Core/grouping.h"

typedef enum neighbourhood { TAKEN, FREE, REACHES_OUT } neighbourhood;

/* Looks at the rows from `first` to before `end` only. */
static neighbourhood look_around(const csr *a, int32_t row, double limit, int32_t first,
                                 int32_t end, const int32_t *seed) {
  neighbourhood found = limit < 0 ? FREE : TAKEN;
  for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++) {
    if (!(a->value[at] < limit))
      continue;
    if (a->column[at] < first || a->column[at] >= end)
      found = REACHES_OUT;
    else if (seed[a->column[at]] != UNASSIGNED)
      return TAKEN;
  }
  return found;
}

/* A row whose strong neighbours are all free becomes their seed. False if that is left open. */
static bool try_as_seed(const csr *a, int32_t row, double share, int32_t first, int32_t end,
                        int32_t *seed) {
  const double limit = strength_limit(a, row, share);
  const neighbourhood found = look_around(a, row, limit, first, end, seed);
  if (found != FREE)
    return found == TAKEN;
  for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++)
    if (a->value[at] < limit)
      seed[a->column[at]] = row;
  seed[row] = row;
  return true;
}

/* The few rows at the borders of the spans wait for the others, in `open`. */
static void choose_seeds(context *ctx, const csr *a, double share, int64_t shortest_span,
                         int32_t *open, int32_t *seed) {
  const int64_t spans = min64(max64(a->rows / shortest_span, 1), MOST_SPANS);
  int32_t open_end[MOST_SPANS];
#pragma omp parallel for schedule(dynamic) num_threads(spans > 1 ? team_size(ctx) : 1)
  for (int64_t span = 0; span < spans; span++) {
    const int32_t first = (int32_t)((int64_t)a->rows * span / spans),
                  end = (int32_t)((int64_t)a->rows * (span + 1) / spans);
    int32_t next = first;
    for (int32_t row = first; row < end; row++)
      if (seed[row] == UNASSIGNED && !try_as_seed(a, row, share, first, end, seed))
        open[next++] = row;
    open_end[span] = next;
  }
  for (int64_t span = 0; span < spans; span++)
    for (int64_t at = a->rows * span / spans; at < open_end[span]; at++)
      if (seed[open[at]] == UNASSIGNED)
        try_as_seed(a, open[at], share, 0, a->rows, seed);
}

static int32_t strongest_seed(const csr *a, int32_t row, const int32_t *seed) {
  int32_t best = UNASSIGNED;
  double strongest = 0;
  for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++)
    if (a->value[at] < strongest && seed[a->column[at]] != UNASSIGNED) {
      strongest = a->value[at];
      best = seed[a->column[at]];
    }
  return best;
}

int32_t *aggregate_rows(context *ctx, const csr *a, double share, int64_t shortest_span,
                        int32_t *count) {
  int32_t *seed = NEW_UNSET(ctx, int32_t, a->rows), *aggregate = NEW(ctx, int32_t, a->rows);
  if (!seed || !aggregate)
    return NULL;
  choose_seeds(ctx, a, share, shortest_span, aggregate, seed);
  FOR_EACH_ITEM (ctx, a->rows, row)
    aggregate[row] = seed[row] == row;
  *count = number_marked(ctx, aggregate, a->rows);
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++) {
    const int32_t own = seed[row] != UNASSIGNED ? seed[row] : strongest_seed(a, row, seed);
    if (own != row && own != UNASSIGNED)
      aggregate[row] = aggregate[own];
  }
  release(ctx, seed);
  return aggregate;
}
