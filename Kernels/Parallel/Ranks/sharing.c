#include "Parallel/Ranks/sharing.h"
#include "Core/disjoint_sets.h"
#include "Parallel/Ranks/delivery.h"

#include <string.h>

/* Returns each neighbour's values, in the order of the slots that it shares. */
static double *swap_values(context *ctx, const sharing *self, const double *values,
                           int64_t components) {
  const int64_t count = self->start[self->neighbour_count];
  double *sent = NEW(ctx, double, components *count),
         *received = NEW(ctx, double, components *count);
  arete_message *messages = NEW(ctx, arete_message, self->neighbour_count);
  if (failed(ctx))
    return NULL;
  for (int64_t at = 0; at < count; at++)
    for (int64_t k = 0; k < components; k++)
      sent[components * at + k] = values[components * self->slots[at] + k];
  for (int n = 0; n < self->neighbour_count; n++) {
    const int64_t first = components * self->start[n],
                  bytes = (components * self->start[n + 1] - first) * (int64_t)sizeof *sent;
    messages[n] = (arete_message){self->rank[n], sent + first, bytes, received + first, bytes};
  }
  exchange_messages(ctx, messages, self->neighbour_count);
  RELEASE(ctx, sent, messages);
  return received;
}

static void combine_neighbours(const sharing *self, int first, int end, const double *received,
                               int64_t components, arete_reduction how, double *values) {
  for (int64_t at = self->start[first]; at < self->start[end]; at++)
    for (int64_t k = 0; k < components; k++) {
      double *target = &values[components * self->slots[at] + k];
      *target = combine_values(*target, received[components * at + k], how);
    }
}

bool reduce_slots(context *ctx, const sharing *self, double *values, int64_t components,
                  arete_reduction how) {
  double *received = swap_values(ctx, self, values, components),
         *before = NEW(ctx, double, components * self->count);
  if (!received || !before)
    return false;
  int lower = 0;
  while (lower < self->neighbour_count && self->rank[lower] < own_rank(ctx))
    lower++;
  for (int64_t i = 0; i < components * self->count; i++)
    before[i] = how == ARETE_SUM ? 0 : values[i];
  combine_neighbours(self, 0, lower, received, components, how, before);
  for (int64_t i = 0; i < components * self->count; i++)
    values[i] = combine_values(before[i], values[i], how);
  combine_neighbours(self, lower, self->neighbour_count, received, components, how, values);
  RELEASE(ctx, received, before);
  return true;
}

bool reduce_shared(context *ctx, const sharing *self, void *values, arete_type type,
                   int64_t components, arete_reduction how) {
  double *packed = self ? NEW(ctx, double, components * self->count) : NULL;
  if (!packed)
    return !failed(ctx);
  for (int64_t slot = 0; slot < self->count; slot++)
    read_values(&(arete_values){values, type, 1}, components * self->item[slot], components,
                packed + components * slot);
  if (!reduce_slots(ctx, self, packed, components, how))
    return false;
  for (int64_t slot = 0; slot < self->count; slot++)
    write_values(packed + components * slot, components * self->item[slot], components, type,
                 values);
  release(ctx, packed);
  return true;
}

static int32_t *item_of_record(void *records, int64_t index, size_t size) {
  return (int32_t *)((char *)records + (size_t)index * size);
}

/* On its way a record names its place among the items that the two ranks share. */
static void address_records(context *ctx, const sharing *self, const list *records, size_t size,
                            outbox *sent) {
  int32_t *slot = NEW(ctx, int32_t, records->count);
  groups of_slot = {0};
  for (int64_t i = 0; slot && i < records->count; i++)
    slot[i] = self->slot_of[*item_of_record(records->items, i, size)];
  if (!slot || !group_by_key(ctx, slot, records->count, self->count, &of_slot))
    return;
  for (int n = 0; n < self->neighbour_count; n++)
    for (int64_t at = self->start[n]; at < self->start[n + 1]; at++)
      for (int32_t i = of_slot.start[self->slots[at]]; i < of_slot.start[self->slots[at] + 1];
           i++) {
        int32_t *added = add_to_outbox(ctx, sent, self->rank[n], size);
        if (!added)
          return;
        memcpy(added, item_of_record(records->items, of_slot.items[i], size), size);
        *added = (int32_t)(at - self->start[n]);
      }
  RELEASE(ctx, slot, of_slot.start, of_slot.items);
}

bool tell_sharers(context *ctx, const sharing *self, const list *records, size_t size,
                  list *received) {
  outbox sent = {0};
  delivery route;
  address_records(ctx, self, records, size, &sent);
  void *came = send_outbox(ctx, &sent, size, &route);
  if (!came)
    return false;
  *received = (list){came, route.count, route.count};
  for (int n = 0; n < self->neighbour_count; n++)
    for (int64_t i = route.start[self->rank[n]]; i < route.start[self->rank[n] + 1]; i++) {
      int32_t *item = item_of_record(came, i, size);
      *item = self->item[self->slots[self->start[n] + *item]];
    }
  release_delivery(ctx, &route);
  return true;
}

int64_t *number_items(context *ctx, const sharing *self) {
  int64_t *numbers = NEW(ctx, int64_t, self->item_count), owned = 0;
  for (int32_t item = 0; numbers && item < self->item_count; item++)
    numbers[item] = owns(self, item) ? owned++ : -1;
  int64_t *start = rank_starts(ctx, owned);
  if (!numbers || !start)
    return NULL;
  for (int32_t item = 0; item < self->item_count; item++)
    numbers[item] += numbers[item] < 0 ? 0 : start[own_rank(ctx)];
  release(ctx, start);
  return reduce_shared(ctx, self, numbers, ARETE_INT64, 1, ARETE_MAXIMUM) ? numbers : NULL;
}

/* Each word holds two groups that meet, by their numbers among those of all ranks. */
static bool list_meetings(context *ctx, const sharing *self, const int32_t *group_of_item,
                          int64_t first, list *meetings) {
  double *least = NEW(ctx, double, self->count);
  for (int32_t slot = 0; least && slot < self->count; slot++)
    least[slot] = (double)(first + group_of_item[self->item[slot]]);
  uint64_t *words = APPEND(ctx, meetings, uint64_t, self->count);
  if (!least || !words || !reduce_slots(ctx, self, least, 1, ARETE_MINIMUM))
    return false;
  for (int32_t slot = 0; slot < self->count; slot++)
    words[slot] = (uint64_t)least[slot] << 32 | (uint64_t)(first + group_of_item[self->item[slot]]);
  meetings->count = sort_distinct(words, self->count);
  release(ctx, least);
  return pool_items(ctx, meetings, sizeof *words);
}

int32_t *join_groups(context *ctx, const sharing *self, const int32_t *group_of_item,
                     int32_t *count) {
  int64_t *start = rank_starts(ctx, *count);
  if (!start)
    return NULL;
  const int64_t first = start[own_rank(ctx)], total = start[rank_count(ctx)];
  if (total > INT32_MAX)
    record_error(ctx, ARETE_TOO_LARGE,
                 "There are more than 2^31 separate parts. Remove the noise.");
  int32_t *sets = new_sets(ctx, total), *numbers = NEW(ctx, int32_t, *count);
  list meetings = {0};
  if (!sets || !numbers || !list_meetings(ctx, self, group_of_item, first, &meetings))
    return NULL;
  for (int64_t i = 0; i < meetings.count; i++) {
    const uint64_t word = ((const uint64_t *)meetings.items)[i];
    join_sets(sets, (int32_t)(word >> 32), (int32_t)(word & INT32_MAX));
  }
  const int32_t joined = number_sets(ctx, sets, total);
  memcpy(numbers, sets + first, (size_t)*count * sizeof *numbers);
  *count = joined;
  RELEASE(ctx, start, sets, meetings.items);
  return numbers;
}
