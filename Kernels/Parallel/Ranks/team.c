#include "Parallel/Ranks/team.h"
#include "Core/grouping.h"

#include <stdio.h>
#include <string.h>

/* A roll call has room for a few sums, so that a dot product takes one message. */
enum { FAILURES, STEP, STEP_SQUARED, FIRST_SUM, ROLL_CALL = 8 };
enum { PLAIN_STEP, EXCHANGE_STEP, GATHER_STEP, REDUCE_STEP };

void join_ranks(context *ctx) {
  const arete_ranks *ranks = ctx->execution.ranks;
  ctx->ranks = ranks && ranks->count > 1 ? ranks : NULL;
}

/* As numbers in a reduction, since a rank that is out of memory must be able to take part. */
static void share_error(context *ctx, bool everywhere) {
  enum { LETTERS = sizeof ctx->status->error };
  const arete_ranks *ranks = ctx->ranks;
  arete_status *status = ctx->status;
  double teller = failed(ctx) ? ranks->rank : ranks->count, told[2 + LETTERS] = {0};
  ranks->reduce(ranks->user, &teller, 1, ARETE_MINIMUM);
  if (teller == ranks->rank) {
    told[0] = status->code;
    told[1] = (double)strlen(ctx->device_failure);
    for (int i = 0; i < LETTERS && status->error[i]; i++)
      told[2 + i] = (unsigned char)status->error[i];
  }
  ranks->reduce(ranks->user, told, 2 + LETTERS, ARETE_SUM);
  status->code = (arete_code)told[0];
  for (int i = 0; i < LETTERS; i++)
    status->error[i] = (char)(unsigned char)told[2 + i];
  snprintf(ctx->device_failure, sizeof ctx->device_failure, "%.*s", (int)told[1], status->error);
  const size_t used = strlen(status->error);
  if (!everywhere && status->code != ARETE_STOPPED)
    snprintf(status->error + used, LETTERS - used, " This is on rank %d.", (int)teller);
  ctx->failed = 1;
}

static bool call_roll(context *ctx, int64_t step, double *sums, int64_t count) {
  if (!ctx->ranks || ctx->status->shared)
    return !failed(ctx);
  const double ranks = ctx->ranks->count, mark = (double)(step % 251);
  double roll[ROLL_CALL] = {failed(ctx), mark, mark * mark};
  for (int64_t i = 0; i < count && !failed(ctx); i++)
    roll[FIRST_SUM + i] = sums[i];
  ctx->ranks->reduce(ctx->ranks->user, roll, ROLL_CALL, ARETE_SUM);
  if (roll[FAILURES] > 0)
    share_error(ctx, roll[FAILURES] == ranks);
  else if (roll[STEP] * roll[STEP] != ranks * roll[STEP_SQUARED])
    record_error(ctx, ARETE_BAD_INPUT,
                 "The ranks are out of step. Give all the same properties and kind of data.");
  for (int64_t i = 0; i < count && !failed(ctx); i++)
    sums[i] = roll[FIRST_SUM + i];
  ctx->status->shared = failed(ctx);
  return !failed(ctx);
}

bool agree(context *ctx) { return call_roll(ctx, PLAIN_STEP, NULL, 0); }

bool reduce_over_ranks(context *ctx, double *values, int64_t count, arete_reduction how) {
  const bool fits = how == ARETE_SUM && count <= ROLL_CALL - FIRST_SUM;
  if (!call_roll(ctx, REDUCE_STEP + 3 * count + how, values, fits ? count : 0))
    return false;
  if (ctx->ranks && !fits && count > 0)
    ctx->ranks->reduce(ctx->ranks->user, values, count, how);
  return true;
}

static bool reduce_values(context *ctx, void *values, arete_type type, int64_t count,
                          arete_reduction how) {
  double *wide = ctx->ranks ? NEW(ctx, double, count) : NULL;
  if (!wide)
    return !failed(ctx);
  read_values(&(arete_values){values, type, 1}, 0, count, wide);
  if (reduce_over_ranks(ctx, wide, count, how))
    write_values(wide, 0, count, type, values);
  release(ctx, wide);
  return !failed(ctx);
}

bool mark_over_ranks(context *ctx, bool *marks, int64_t count) {
  return reduce_values(ctx, marks, ARETE_UINT8, count, ARETE_MAXIMUM);
}

bool sum_values_over_ranks(context *ctx, void *values, arete_type type, int64_t count) {
  return reduce_values(ctx, values, type, count, ARETE_SUM);
}

bool exchange_messages(context *ctx, const arete_message *messages, int count) {
  if (!call_roll(ctx, EXCHANGE_STEP, NULL, 0))
    return false;
  if (count > 0)
    ctx->ranks->exchange(ctx->ranks->user, messages, count);
  return true;
}

bounds bounds_over_ranks(context *ctx, bounds own) {
  double least[6];
  to_doubles(least, own.lower);
  to_doubles(least + 3, scale3(-1, own.upper));
  reduce_over_ranks(ctx, least, 6, ARETE_MINIMUM);
  return (bounds){from_doubles(least), scale3(-1, from_doubles(least + 3))};
}

int64_t *rank_starts(context *ctx, int64_t count) {
  const int ranks = rank_count(ctx);
  double *counts = NEW_ZEROED(ctx, double, ranks);
  int64_t *start = NEW(ctx, int64_t, ranks + 1);
  if (!counts || !start)
    return NULL;
  counts[own_rank(ctx)] = (double)count;
  if (!reduce_over_ranks(ctx, counts, ranks, ARETE_SUM))
    return NULL;
  for (int rank = 0; rank < ranks; rank++)
    start[rank] = (int64_t)counts[rank];
  counts_to_offsets(ctx, start, ranks);
  release(ctx, counts);
  return start;
}

bool gather_items(context *ctx, const void *items, int64_t count, size_t size, list *all) {
  int64_t *start = rank_starts(ctx, count * (int64_t)size);
  const int64_t total = start ? start[rank_count(ctx)] / (int64_t)size : 0;
  *all = (list){allocate(ctx, total, size), total, total};
  if (!start || !all->items || !call_roll(ctx, GATHER_STEP, NULL, 0))
    return false;
  if (ctx->ranks && total > 0)
    ctx->ranks->gather(ctx->ranks->user, items, start, all->items);
  else if (total > 0)
    memcpy(all->items, items, (size_t)total * size);
  release(ctx, start);
  return true;
}

bool pool_items(context *ctx, list *items, size_t size) {
  const list own = *items;
  if (!ctx->ranks)
    return !failed(ctx);
  if (!gather_items(ctx, own.items, own.count, size, items))
    return false;
  release(ctx, own.items);
  return true;
}

bool conclude(context *ctx) {
  char *own = ctx->status->warnings;
  list all;
  if (!ctx->ranks)
    return !failed(ctx);
  if (!gather_items(ctx, own, own[0] ? (int64_t)strlen(own) + 1 : 0, 1, &all))
    return false;
  own[0] = '\0';
  for (const char *line = all.items, *end = line + all.count; line < end;
       line += strcspn(line, "\n") + 1)
    warn(ctx, "%.*s", (int)strcspn(line, "\n"), line);
  return true;
}
