/* What the ranks of a call do together. With one rank each of these is next to nothing.
 *
 * Every step begins with a roll call of one fixed shape. A rank that fails simply returns, and its
 * last roll call meets the next one of the others, whichever step that belongs to. All then have
 * its error, and none communicates again. So nothing hangs, and no caller needs to clean up. */
#ifndef ARETE_TEAM_H
#define ARETE_TEAM_H

#include "Core/memory.h"
#include "Core/views.h"
#include "arete/ranks.h"

/* Makes the call collective, if it has several ranks. */
void join_ranks(context *ctx);
/* The last step of a call that has gone well here. Also pools the warnings. */
bool conclude(context *ctx);

static inline int own_rank(const context *ctx) { return ctx->ranks ? ctx->ranks->rank : 0; }
static inline int rank_count(const context *ctx) { return ctx->ranks ? ctx->ranks->count : 1; }

static inline double combine_values(double a, double b, arete_reduction how) {
  return how == ARETE_SUM ? a + b : how == ARETE_MINIMUM ? lesser(a, b) : greater(a, b);
}

/* False if any rank has failed. So are the others below. */
bool agree(context *ctx);
bool reduce_over_ranks(context *ctx, double *values, int64_t count, arete_reduction how);
/* For structs of doubles. */
#define SUM_OVER_RANKS(ctx, items, count)                                                          \
  reduce_over_ranks(ctx, (double *)(items), (count) * (int64_t)(sizeof *(items) / sizeof(double)), \
                    ARETE_SUM)
/* Sets the marks that any rank has set. */
bool mark_over_ranks(context *ctx, bool *marks, int64_t count);
/* For numbers of any type. */
bool sum_values_over_ranks(context *ctx, void *values, arete_type type, int64_t count);
bool exchange_messages(context *ctx, const arete_message *messages, int count);

static inline double reduced(context *ctx, double value, arete_reduction how) {
  reduce_over_ranks(ctx, &value, 1, how);
  return value;
}
static inline int64_t total_count(context *ctx, int64_t count) {
  return (int64_t)reduced(ctx, (double)count, ARETE_SUM);
}
static inline bool on_any_rank(context *ctx, bool holds) {
  return total_count(ctx, holds) > 0 && !failed(ctx);
}
static inline bool on_every_rank(context *ctx, bool holds) {
  return total_count(ctx, !holds) == 0 && !failed(ctx);
}
bounds bounds_over_ranks(context *ctx, bounds own);

/* Where each rank's items begin among all, and the total. */
int64_t *rank_starts(context *ctx, int64_t count);
/* Every rank gets all items, in the order of the ranks. */
bool gather_items(context *ctx, const void *items, int64_t count, size_t size, list *all);
/* Replaces the list by that of all ranks. */
bool pool_items(context *ctx, list *items, size_t size);

/* See arete/ranks.h. */
void share_machines(context *ctx, arete_ranks *ranks);
bool sum_by_key(context *ctx, const uint64_t *keys, int32_t *values, int64_t count);

#endif
