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

static inline int32_t sent_count(const context *ctx, const delivery *self) {
  return self->sent.start[rank_count(ctx)];
}

/* Returns the received items. */
void *deliver(context *ctx, const delivery *self, const void *items, size_t size);
/* The same, for items that stand in the order of `sent`. */
void *deliver_packed(context *ctx, const delivery *self, const void *packed, size_t size);
/* Returns an answer for each received item to its sender. They stand in the order of `sent`. */
void *send_back(context *ctx, const delivery *self, const void *answers, size_t size);
/* The same, into the places of the items that were sent: each answer replaces, or adds to, one. */
bool take_answers(context *ctx, const delivery *self, const void *answers, size_t size,
                  void *items);
bool add_answers(context *ctx, const delivery *self, const int32_t *answers, int32_t *items);

/* Items that are listed one by one, each with its rank. Start from all zeros. */
typedef struct outbox {
  list items, ranks;
} outbox;

static inline void *add_to_outbox(context *ctx, outbox *self, int rank, size_t size) {
  return PUSH(ctx, &self->ranks, int32_t, rank) ? list_extend(ctx, &self->items, 1, size) : NULL;
}
#define POST(ctx, self, rank, type, ...) \
  (void)(PUSH(ctx, &(self)->ranks, int32_t, rank) && PUSH(ctx, &(self)->items, type, __VA_ARGS__))

/* Empties the outbox. Returns the received items. */
void *send_outbox(context *ctx, outbox *self, size_t size, delivery *route);
/* Uses up an outbox of indices, as int32_t. They become the route's items, and may repeat. */
bool plan_outbox(context *ctx, outbox *self, delivery *route);

static inline int sender_of(const context *ctx, const delivery *self, int64_t item) {
  return range_holding(self->start, rank_count(ctx), item);
}

#endif
