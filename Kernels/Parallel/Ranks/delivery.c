#include "Parallel/Ranks/delivery.h"

#include <string.h>

bool plan_delivery(context *ctx, const int32_t *rank_of_item, int64_t count, delivery *self) {
  const int64_t ranks = rank_count(ctx);
  list all;
  *self = (delivery){.start = NEW(ctx, int64_t, ranks + 1)};
  if (!self->start || !group_by_key(ctx, rank_of_item, count, ranks, &self->sent) ||
      !gather_items(ctx, self->sent.start, ranks + 1, sizeof(int32_t), &all))
    return false;
  for (int64_t rank = 0; rank < ranks; rank++) {
    const int32_t *start = (const int32_t *)all.items + rank * (ranks + 1) + own_rank(ctx);
    self->start[rank] = start[1] - start[0];
  }
  self->count = counts_to_offsets(ctx, self->start, ranks);
  release(ctx, all.items);
  return true;
}

void release_delivery(context *ctx, delivery *self) {
  release_groups(ctx, &self->sent);
  release(ctx, self->start);
  *self = (delivery){0};
}

static void *carry(context *ctx, const delivery *self, const char *source, size_t size,
                   bool backward) {
  const int ranks = rank_count(ctx);
  const int64_t bytes = (int64_t)size;
  char *target = allocate(ctx, backward ? self->sent.start[ranks] : self->count, size);
  arete_message *messages = NEW(ctx, arete_message, ranks);
  if (!source || !target || !messages)
    return NULL;
  int count = 0;
  for (int rank = 0; rank < ranks; rank++) {
    const int64_t ranges[2][2] = {{self->sent.start[rank], self->sent.start[rank + 1]},
                                  {self->start[rank], self->start[rank + 1]}},
                  *out = ranges[backward], *in = ranges[!backward];
    const arete_message message = {rank, source + bytes * out[0], bytes * (out[1] - out[0]),
                                   target + bytes * in[0], bytes * (in[1] - in[0])};
    if (rank == own_rank(ctx))
      memcpy(message.received, message.sent, (size_t)message.sent_bytes);
    else if (message.sent_bytes + message.received_bytes > 0)
      messages[count++] = message;
  }
  exchange_messages(ctx, messages, count);
  release(ctx, messages);
  return failed(ctx) ? NULL : target;
}

void *deliver_packed(context *ctx, const delivery *self, const void *packed, size_t size) {
  return carry(ctx, self, packed, size, false);
}

void *send_back(context *ctx, const delivery *self, const void *answers, size_t size) {
  return carry(ctx, self, answers, size, true);
}

bool take_answers(context *ctx, const delivery *self, const void *answers, size_t size,
                  void *items) {
  char *back = send_back(ctx, self, answers, size);
  PARALLEL_FOR(ctx)
  for (int64_t at = 0; at < (back ? sent_count(ctx, self) : 0); at++)
    memcpy((char *)items + self->sent.items[at] * size, back + at * size, size);
  release(ctx, back);
  return back;
}

bool add_answers(context *ctx, const delivery *self, const int32_t *answers, int32_t *items) {
  int32_t *back = send_back(ctx, self, answers, sizeof *answers);
  for (int64_t at = 0; back && at < sent_count(ctx, self); at++)
    items[self->sent.items[at]] += back[at];
  release(ctx, back);
  return back;
}

void *deliver(context *ctx, const delivery *self, const void *items, size_t size) {
  void *packed = pick_items(ctx, items, self->sent.items, sent_count(ctx, self), size);
  void *received = deliver_packed(ctx, self, packed, size);
  release(ctx, packed);
  return received;
}

void *send_outbox(context *ctx, outbox *self, size_t size, delivery *route) {
  *route = (delivery){0};
  void *received = !failed(ctx) && plan_delivery(ctx, self->ranks.items, self->ranks.count, route)
                       ? deliver(ctx, route, self->items.items, size)
                       : NULL;
  RELEASE(ctx, self->items.items, self->ranks.items);
  *self = (outbox){0};
  return received;
}

bool plan_outbox(context *ctx, outbox *self, delivery *route) {
  if (failed(ctx) || !plan_delivery(ctx, self->ranks.items, self->ranks.count, route))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t at = 0; at < sent_count(ctx, route); at++)
    route->sent.items[at] = ((const int32_t *)self->items.items)[route->sent.items[at]];
  RELEASE(ctx, self->items.items, self->ranks.items);
  return true;
}
