/* Boxes on several ranks. Each box has an owner, and visits the higher ranks whose boxes it may
 * meet. A pair is found at the higher of its two owners, so once. That is right for any owners, and
 * quick where each rank's boxes lie together. */
#ifndef ARETE_PARTITION_H
#define ARETE_PARTITION_H

#include "Parallel/Ranks/delivery.h"
#include "arete/boxes.h"

enum { MAXIMUM_AXES = ARETE_MAXIMUM_DIMENSIONS };
enum { BOX_BATCH = 64 };

/* A box that takes no part has its lower bounds above its upper ones. */
typedef struct box_batch {
  double lower[MAXIMUM_AXES][BOX_BATCH], upper[MAXIMUM_AXES][BOX_BATCH];
} box_batch;

typedef struct box_reader {
  int32_t count, first_other; /* from which the boxes are those of a second set */
  int dimensions;
  void (*read)(const context *ctx, const void *self, int32_t first, int count, box_batch *batch);
  const void *self;
} box_reader;

/* Some boxes, each with a rank. Start from all zeros. */
typedef struct send_list {
  list box, rank;
} send_list;

static inline void add_to_send_list(context *ctx, send_list *self, int64_t box, int rank) {
  int32_t *which = APPEND(ctx, &self->box, int32_t, 1),
          *where = APPEND(ctx, &self->rank, int32_t, 1);
  if (which && where) {
    *which = (int32_t)box;
    *where = rank;
  }
}

/* Divides space among the ranks, by recursive coordinate bisection of a sample. Gives -1 to a box
 * that takes no part. NULL, without an error, if the boxes lie well as they are. */
int32_t *partition_boxes(context *ctx, box_reader boxes);

/* For each side: the visits, and the boxes that visitors may meet, which go to their own rank. */
bool list_ghosts(context *ctx, box_reader boxes, send_list visits[2], send_list hosts[2]);

#endif
