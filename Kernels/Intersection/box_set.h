/* The user's boxes, numbered through all blocks and computed on demand. */
#ifndef ARETE_BOX_SET_H
#define ARETE_BOX_SET_H

#include "Core/grouping.h"
#include "Core/views.h"
#include "Intersection/intervals.h"
#include "Parallel/Ranks/partition.h"
#include "arete/boxes.h"

typedef struct box_set {
  const arete_boxes *blocks;
  int64_t *block_start; /* [block_count + 1] */
  int block_count, dimensions;
  int32_t count, first_other; /* where the second set starts; the count without one */
  bool two_sets, spheres;
  /* Rounding can make the boxes of overlapping spheres merely touch, so those are always closed. */
  bool touching, spheres_touch;
  bool exact_in_float; /* every bound is a float */
  bool ids_are_names;  /* see Ranks/ghost_boxes.h */
  double padding;
} box_set;

/* Leaves the coordinates and sizes unread. */
bool make_box_set(context *ctx, const arete_box_blocks *boxes, const arete_box_blocks *other,
                  const arete_box_options *options, box_set *set);
bool check_boxes(context *ctx, const box_set *set);
/* Adds to the message of bad input where it was found. */
void locate_error(context *ctx, bool in_other, int32_t block_id);

static inline double size_at(const arete_values *sizes, double common, int64_t index) {
  if (sizes->data)
    read_values(sizes, index, 1, &common);
  return common;
}

#endif
