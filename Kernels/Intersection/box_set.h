/* The user's boxes, numbered through all blocks and computed on demand. */
#ifndef ARETE_BOX_SET_H
#define ARETE_BOX_SET_H

#include "Core/grouping.h"
#include "Core/views.h"
#include "Intersection/intervals.h"
#include "Parallel/Ranks/partition.h"
#include "arete/boxes.h"

/* Of the boxes along a periodic axis. Each is a maximum. */
typedef struct axis_survey {
  double less_start, last_start, end, size; /* the first is the least lower bound, negated */
} axis_survey;

typedef struct box_set {
  const arete_boxes *blocks;
  int64_t *block_start; /* [block_count + 1] */
  int block_count, dimensions;
  int32_t count, first_other; /* where the second set starts; the count without one */
  bool two_sets, spheres;
  bool has_wall; /* beside the spheres: see triangulate_wall */
  /* Rounding can make the boxes of overlapping spheres merely touch, so those are always closed. */
  bool touching, spheres_touch;
  bool exact_in_float; /* every bound is a float */
  bool ids_are_names;  /* see Ranks/ghost_boxes.h */
  double padding;
  bool periodic;
  double period[MAXIMUM_AXES];
  axis_survey survey[MAXIMUM_AXES]; /* see Periods/periods.h */
} box_set;

/* Leaves the coordinates and sizes unread. */
bool make_box_set(context *ctx, const arete_box_blocks *boxes, const arete_box_blocks *other,
                  const arete_box_options *options, box_set *set);
bool check_boxes(context *ctx, const box_set *set);
/* Adds to the message of bad input where it was found. */
void locate_error(context *ctx, bool in_other, int32_t block_id);

/* Turns a wall into cell bounds, whose cells list three points for each of their triangles. */
bool triangulate_wall(context *ctx, arete_boxes *wall);

/* From [row][axis][lower, upper]. */
static inline void set_columns(arete_boxes *block, const double *rows, int64_t count,
                               int dimensions) {
  block->row_count = count;
  block->dimensions = dimensions;
  for (int side = 0; side < 2 * dimensions; side++)
    (side % 2 ? block->maximum : block->minimum)[side / 2] =
        (arete_values){rows + side, ARETE_FLOAT64, 2 * dimensions};
}

static inline double size_at(const arete_values *sizes, double common, int64_t index) {
  if (sizes->data)
    read_values(sizes, index, 1, &common);
  return common;
}

#endif
