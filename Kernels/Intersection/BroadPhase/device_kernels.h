/* ParCube's pipeline: cell keys, a radix sort, pairs by index, a filter.
 *
 * Level l of the grid has every 2^l-th cut. A box belongs to the first level at which it spans two
 * cells at most, and visits the levels above. A pair counts on the higher level of its boxes, in
 * the cell where their overlap begins. */
#ifndef ARETE_INTERSECTION_DEVICE_KERNELS_H
#define ARETE_INTERSECTION_DEVICE_KERNELS_H

#include "Parallel/Device/device.h"

enum { GRID_LEVELS = 32 };

typedef struct device_boxes {
  int64_t count, first_other; /* the count, with one side */
  int dimensions;
  bool touching;
  device_block *cut_start; /* of each axis in `cuts`, and their end */
  device_block *cuts;
  device_block *bounds;  /* [axis][lower, upper][box], in double */
  device_block *cells;   /* the same, as cells of level 0 */
  device_block *foreign; /* optional; see box_search.h */
  device_block *level;   /* of each box */
  device_block *hits;    /* optional, of each box: added to */
} device_boxes;

/* The boxes in each cell of one level. */
typedef struct device_level {
  int level;
  int64_t entries, candidates;
  device_block *keys, *boxes;
  device_block *first_partner, *first_candidate; /* of each entry */
} device_level;

typedef struct box_kernels {
  void (*bound_cubes)(context *ctx, const device_boxes *all, const device_block *xyz, bool single,
                      double half, double margin);
  /* Sets cells and level, zeroes the hits, and marks the levels that have boxes. */
  void (*place_boxes)(context *ctx, const device_boxes *all, int32_t used[GRID_LEVELS]);
  /* Allocates the level's blocks, unless it would have more entries than `most`. */
  void (*sort_level)(context *ctx, const device_boxes *all, int64_t most, device_level *self);
  /* Writes the pairs among some candidates, as two int32_t each, and returns how many. */
  int64_t (*filter)(context *ctx, const device_boxes *all, const device_level *self, int64_t first,
                    int64_t count, device_block *pairs);
} box_kernels;

#endif
