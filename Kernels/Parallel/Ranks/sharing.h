/* Items that several ranks have, such as the nodes between two pieces of a mesh. One rank owns
 * each; the others have copies. */
#ifndef ARETE_SHARING_H
#define ARETE_SHARING_H

#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"

/* An item that other ranks may have under the same key. */
typedef struct candidate {
  uint64_t key;
  int32_t item;
  int32_t claim; /* the highest owns it, and of those the lowest rank */
} candidate;

typedef struct sharing {
  int32_t item_count;
  int64_t total;    /* of all ranks, with each item counted once */
  int32_t *slot_of; /* of each item: its place among the shared ones, or -1 */
  int32_t count, *item;
  uint64_t *key;
  bool *is_copy;
  /* With rank[n] these are shared: slots[start[n]] to slots[start[n + 1] - 1], ordered by key. */
  int neighbour_count, *rank;
  int64_t *start;
  int32_t *slots;
} sharing;

/* Uses up the list of candidates. */
sharing *share_by_keys(context *ctx, int64_t item_count, list *candidates);
void release_sharing(context *ctx, sharing *self);

static inline void add_candidate(context *ctx, list *candidates, candidate added) {
  PUSH(ctx, candidates, candidate, added);
}

/* Without a sharing, every item is the rank's own. */
static inline bool is_shared(const sharing *self, int64_t item) {
  return self && self->slot_of[item] >= 0;
}
static inline bool owns(const sharing *self, int64_t item) {
  return !is_shared(self, item) || !self->is_copy[self->slot_of[item]];
}

/* Each combines the ranks' values in the order of the ranks, so that all get the same bits.
 * `values` has `components` numbers for each slot. */
bool reduce_slots(context *ctx, const sharing *self, double *values, int64_t components,
                  arete_reduction how);
/* The same, with numbers of the given type for each item. It does nothing without a sharing. */
bool reduce_shared(context *ctx, const sharing *self, void *values, arete_type type,
                   int64_t components, arete_reduction how);

/* Sends each record to the other ranks that have its item. A record begins with its item, an
 * int32_t. Those received have the receiver's item, and are in the order of the ranks. */
bool tell_sharers(context *ctx, const sharing *self, const list *records, size_t size,
                  list *received);

/* Each item's number among those of all ranks: the owners' in the order of the ranks. */
int64_t *number_items(context *ctx, const sharing *self);

/* Joins each rank's `count` groups wherever they share an item, and numbers them through all
 * ranks. Returns the new number of each group, and replaces the count by the total. */
int32_t *join_groups(context *ctx, const sharing *self, const int32_t *group_of_item,
                     int32_t *count);

#define NO_KEY UINT64_MAX

/* Numbers the distinct keys of all ranks in rising order, by a sample sort. NO_KEY gets -1. */
int32_t *number_keys(context *ctx, const uint64_t *keys, int64_t count, int64_t *distinct);

#endif
