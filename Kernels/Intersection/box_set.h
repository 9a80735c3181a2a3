/* The user's boxes, computed on demand: a stored copy would cost more than the search. */
#ifndef ARETE_BOX_SET_H
#define ARETE_BOX_SET_H

#include "Core/views.h"
#include "arete/boxes.h"

typedef struct box_set {
  arete_boxes input;
  int64_t count;
  double padding;
  bool touching;
} box_set;

static inline bounds bounds_of_cell(const arete_boxes *input, int64_t cell) {
  const arete_cells *cells = input->cells;
  for (; cell >= cells->count; cells++)
    cell -= cells->count;
  bounds box = empty_bounds();
  for (int64_t at = cell_start(cells, cell), end = cell_start(cells, cell + 1); at < end; at++)
    include_point(&box, point_at(&input->points, cell_point(cells, at)));
  return box;
}

static inline bounds grown(bounds box, double margin) {
  const vec3 by = make3(margin, margin, margin);
  return (bounds){sub3(box.lower, by), add3(box.upper, by)};
}

static inline __attribute__((always_inline)) bounds box_at(const box_set *set, int64_t index) {
  const arete_boxes *input = &set->input;
  bounds box = empty_bounds();
  if (input->kind == ARETE_CUBES_AT_POINTS) {
    double edge = input->edge_length;
    if (input->edge_lengths.data) {
      double own = 0;
      read_values(&input->edge_lengths, index, 1, &own);
      edge = own;
    }
    const vec3 centre = point_at(&input->points, index);
    box = grown((bounds){centre, centre}, edge / 2);
  } else if (input->kind == ARETE_CELL_BOUNDS) {
    box = bounds_of_cell(input, index);
  } else {
    include_point(&box, point_at(&input->points, 2 * index));
    include_point(&box, point_at(&input->points, 2 * index + 1));
  }
  return grown(box, set->padding);
}

static inline bool box_takes_part(const box_set *set, int64_t index, bounds box) {
  return box.lower.x <= box.upper.x && !(set->input.ignored && set->input.ignored[index]);
}

static inline __attribute__((always_inline)) void prefetch_box(const box_set *set, int64_t index) {
  const arete_points *points = &set->input.points;
  if (set->input.kind == ARETE_CUBES_AT_POINTS) {
    const int64_t bytes = points->type == ARETE_FLOAT32 ? 12 : 24;
    __builtin_prefetch((const char *)points->xyz + index * bytes, 0, 2);
    __builtin_prefetch((const char *)points->xyz + index * bytes + bytes - 1, 0, 2);
  }
}

enum { BOX_BLOCK = 64 };

typedef struct box_block {
  double lower[3][BOX_BLOCK], upper[3][BOX_BLOCK];
} box_block;

/* The boxes of these ids or, without ids, those from `first` on. At least the axes from `axes[0]`
 * up to `axes[1]` are filled. */
static inline __attribute__((always_inline)) void read_boxes(const box_set *set, const int32_t *ids,
                                                             int64_t first, int count,
                                                             const int axes[2], box_block *block) {
  const bool equal_cubes =
      set->input.kind == ARETE_CUBES_AT_POINTS && !set->input.edge_lengths.data;
  for (int i = 0; i < count; i++) {
    const int64_t index = ids ? ids[i] : first + i;
    if (equal_cubes) {
      for (int axis = axes[0]; axis < axes[1]; axis++)
        block->lower[axis][i] = set->input.points.type == ARETE_FLOAT32
                                    ? ((const float *)set->input.points.xyz)[3 * index + axis]
                                    : ((const double *)set->input.points.xyz)[3 * index + axis];
      continue;
    }
    const bounds box = box_at(set, index);
    for (int axis = 0; axis < 3; axis++) {
      block->lower[axis][i] = box.lower.at[axis];
      block->upper[axis][i] = box.upper.at[axis];
    }
  }
  const double half = set->input.edge_length / 2, padding = set->padding;
  for (int axis = axes[0]; equal_cubes && axis < axes[1]; axis++)
    for (int i = 0; i < BOX_BLOCK; i++) {
      block->upper[axis][i] = block->lower[axis][i] + half + padding;
      block->lower[axis][i] = block->lower[axis][i] - half - padding;
    }
}

/* The verdict. */
static inline bool boxes_meet(bounds a, bounds b, bool touching) {
  for (int axis = 0; axis < 3; axis++) {
    const bool apart =
        touching ? a.lower.at[axis] > b.upper.at[axis] || b.lower.at[axis] > a.upper.at[axis]
                 : a.lower.at[axis] >= b.upper.at[axis] || b.lower.at[axis] >= a.upper.at[axis];
    if (apart)
      return false;
  }
  return true;
}

#endif
