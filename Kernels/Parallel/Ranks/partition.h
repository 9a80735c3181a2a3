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
  const double *period; /* optional, of each axis: boxes also meet one period on or back */
} box_reader;

/* Divides space among the ranks, by recursive coordinate bisection of a sample. Gives -1 to a box
 * that takes no part. NULL, without an error, if the boxes lie well as they are. */
int32_t *partition_boxes(context *ctx, box_reader boxes);

/* For each side: the visits, and the boxes that visitors may meet, which go to their own rank. */
bool list_ghosts(context *ctx, box_reader boxes, outbox visits[2], outbox hosts[2]);

#endif
