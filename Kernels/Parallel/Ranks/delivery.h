/* Sends items to any ranks, and answers back. */
#ifndef ARETE_DELIVERY_H
#define ARETE_DELIVERY_H

#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"

typedef struct delivery {
  groups sent;    /* the items for each rank */
  int64_t *start; /* of each rank's among those received, which keep their order */
  int64_t count;  /* received */
} delivery;

/* An item whose rank is negative goes nowhere. */
bool plan_delivery(context *ctx, const int32_t *rank_of_item, int64_t count, delivery *self);
void release_delivery(context *ctx, delivery *self);

/* Returns the received items. */
void *deliver(context *ctx, const delivery *self, const void *items, size_t size);
/* The same, for items that stand in the order of `sent`. */
void *deliver_packed(context *ctx, const delivery *self, const void *packed, size_t size);
/* Returns an answer for each received item to its sender. They stand in the order of `sent`. */
void *send_back(context *ctx, const delivery *self, const void *answers, size_t size);

/* Items that are listed one by one, each with its rank. Start from all zeros. */
typedef struct outbox {
  list items, ranks;
} outbox;

static inline void *add_to_outbox(context *ctx, outbox *self, int rank, size_t size) {
  int32_t *target = APPEND(ctx, &self->ranks, int32_t, 1);
  if (target)
    *target = rank;
  return target ? list_extend(ctx, &self->items, 1, size) : NULL;
}

/* Empties the outbox. Returns the received items. */
void *send_outbox(context *ctx, outbox *self, size_t size, delivery *route);

static inline int sender_of(const context *ctx, const delivery *self, int64_t item) {
  return range_holding(self->start, rank_count(ctx), item);
}

#endif
