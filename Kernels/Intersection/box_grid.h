/* The uniform grid of the search: slabs along one axis, rows along a second, a sweep along the
 * third. A box enters every row that it overlaps. A pair is reported by the one row that holds the
 * lower corner of its overlap, which is the slab and the row in which one of the two starts. */
#ifndef ARETE_BOX_GRID_H
#define ARETE_BOX_GRID_H

#include "Core/memory.h"
#include "Intersection/box_set.h"

#include <float.h>

typedef struct grid_axis {
  int axis;
  int32_t cells;
  double origin, cells_per_length;
} grid_axis;

typedef struct box_grid {
  grid_axis slabs, rows, sweep; /* the sweep's cells are set by each row */
} box_grid;

/* Neither ever decreases with the coordinate, which is all that exactness needs. The first is
 * clamped so that differences stay finite; what lies beyond the grid falls into its outer cells. */
static inline float in_cells(const grid_axis *axis, double coordinate) {
  return (float)lesser(greater((coordinate - axis->origin) * axis->cells_per_length, -FLT_MAX / 4),
                       FLT_MAX / 4);
}
static inline int32_t cell_of(const grid_axis *axis, float scaled) {
  const float positive = scaled > 0 ? scaled : 0, last = (float)(axis->cells - 1);
  return (int32_t)(positive < last ? positive : last);
}

bool plan_box_grid(context *ctx, const box_set *set, box_grid *grid);

/* Slab s holds members[start[s]] up to members[start[s + 1] - 1]: box ids in ascending order. */
typedef struct slab_lists {
  int64_t *start;
  int32_t *members;
} slab_lists;

/* Empty for a box that takes no part. */
typedef struct slab_span {
  uint16_t first, last;
} slab_span;

/* Of the boxes from `first` to `end`. Also adds them to the differences of the slabs' counts. */
typedef void find_spans_function(const box_set *set, const grid_axis *axis, int64_t first,
                                 int64_t end, int64_t *differences, slab_span *spans);
ISA_DECLARE(find_spans_function, find_spans);

bool fill_slabs(context *ctx, const box_set *set, const grid_axis *axis, slab_lists *slabs);

/* One thread's buffers, reused from slab to slab. */
typedef struct slab_workspace {
  list *rows; /* the boxes of each, unsorted */
  list row, buckets, pairs;
} slab_workspace;

typedef struct box_search {
  box_set set;
  box_grid grid;
  slab_lists slabs;
  bool list_pairs;
  double maximum_pairs;
  int32_t *member_counts; /* of each member of each slab */
  int64_t pair_count;
} box_search;

typedef struct id_pair {
  int32_t first, second;
} id_pair;

/* Adds one slab's pairs to the search's counts and, if they are listed, to workspace->pairs. */
typedef bool search_slab_function(context *ctx, box_search *search, int32_t slab,
                                  slab_workspace *workspace);
ISA_DECLARE(search_slab_function, search_slab);

#endif
