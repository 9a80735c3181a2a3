/* Boxes on several ranks. Each box has a home, and visits the higher ranks whose boxes it may meet.
 * A pair is found at the higher of its two homes, so once. That is right for any homes, and quick
 * where each rank's boxes lie together. */
#ifndef ARETE_HOMES_H
#define ARETE_HOMES_H

#include "Intersection/box_set.h"
#include "Ranks/delivery.h"

/* Some boxes, each with a rank. Start from all zeros. */
typedef struct journeys {
  list box, rank;
} journeys;

static inline void add_journey(context *ctx, journeys *self, int64_t box, int rank) {
  int32_t *which = APPEND(ctx, &self->box, int32_t, 1),
          *where = APPEND(ctx, &self->rank, int32_t, 1);
  if (which && where) {
    *which = (int32_t)box;
    *where = rank;
  }
}

/* Divides space among the ranks. Gives -1 to a box that takes no part. NULL, without an error, if
 * the boxes lie well as they are. */
int32_t *choose_homes(context *ctx, const box_set *set);

/* For each side: the visits, and the boxes that visitors may meet, which go to their own rank. */
bool list_visits(context *ctx, const box_set *set, journeys visits[2], journeys hosts[2]);

/* Names sort as one rank would number the boxes: by side, block and id. */
enum { ID_BITS = 40, BLOCK_BITS = 22 };

static inline uint64_t make_name(bool other, int32_t block_id, int64_t id) {
  return ((uint64_t)other << BLOCK_BITS | (uint64_t)block_id) << ID_BITS | (uint64_t)id;
}
static inline int64_t id_in_name(uint64_t name) { return name & ((INT64_C(1) << ID_BITS) - 1); }
static inline int32_t block_in_name(uint64_t name) {
  return (int32_t)(name >> ID_BITS) & ((1 << BLOCK_BITS) - 1);
}

bool check_names(context *ctx, int32_t block_id, const int64_t *ids, int64_t first_id,
                 int64_t count);

#endif
