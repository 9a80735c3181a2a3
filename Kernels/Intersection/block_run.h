/* What the readers of boxes work on. */
#ifndef ARETE_BLOCK_RUN_H
#define ARETE_BLOCK_RUN_H

#include "Intersection/intervals.h"

/* Consecutive boxes of a batch that lie in one block. */
typedef struct block_run {
  const arete_boxes *block;
  int count, at;         /* `at`: where the run starts in the batch */
  int32_t id[BOX_BATCH]; /* within the block */
  const entry *ahead;    /* optional: `count` entries of this block that will be read soon */
  int32_t block_start;
} block_run;

INLINE double coordinate(const void *xyz, bool single, int64_t point, int axis) {
  return single ? ((const float *)xyz)[3 * point + axis] : ((const double *)xyz)[3 * point + axis];
}

#endif
