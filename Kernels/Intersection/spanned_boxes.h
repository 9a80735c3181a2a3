/* Reads the boxes that points span: the bounds of cells, and pairs of corners. */
#ifndef ARETE_SPANNED_BOXES_H
#define ARETE_SPANNED_BOXES_H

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

INLINE void read_spanned(const block_run *run, double padding, bool single, int from, int to,
                         box_batch *batch) {
  const void *xyz = run->block->points.xyz;
  const bool listed = run->block->kind == ARETE_CELL_BOUNDS;
  for (int i = 0; i < run->count; i++) {
    const arete_cells *cells = run->block->cells;
    int64_t cell = run->id[i];
    for (; listed && cell >= cells->count; cells++)
      cell -= cells->count;
    const int64_t start = listed ? cell_start(cells, cell) : 2 * cell,
                  end = listed ? cell_start(cells, cell + 1) : 2 * cell + 2;
    bounds box = empty_bounds();
    for (int64_t at = start; at < end; at++) {
      const int64_t point = listed ? cell_point(cells, at) : at;
      for (int axis = from; axis < to; axis++) {
        const double value = coordinate(xyz, single, point, axis);
        const int slot = axis - from;
        box.lower.at[slot] = lesser(box.lower.at[slot], value);
        box.upper.at[slot] = greater(box.upper.at[slot], value);
      }
    }
    for (int axis = from; axis < to; axis++) {
      batch->lower[axis][run->at + i] = box.lower.at[axis - from] - padding;
      batch->upper[axis][run->at + i] = box.upper.at[axis - from] + padding;
    }
  }
}

enum { MOST_CORNERS = 8 };

/* Of cells that each have `size` corners; false if they do not. The list's first cell is the box
 * `first`. What later loops will read is asked for early, so that the waits for memory overlap. */
INLINE bool list_corners(const block_run *run, arete_cells cells, arete_type type, int64_t first,
                         int size, int64_t corners[][BOX_BATCH]) {
  const int64_t id_bytes = (int64_t)size_of_type(type),
                point_bytes = 3 * (int64_t)size_of_type(run->block->points.type);
  const char *offsets = cells.offsets, *connectivity = cells.connectivity,
             *xyz = run->block->points.xyz;
  const int count = run->count;
  int64_t start[BOX_BATCH], uneven = 0;
  for (int i = 0; i < count; i++) {
    const int64_t cell = run->id[i] - first;
    start[i] = id_at(offsets, type, cell);
    uneven |= id_at(offsets, type, cell + 1) - start[i] - size;
    if (run->ahead) {
      const int64_t next = run->ahead[i].box - run->block_start - first;
      __builtin_prefetch(offsets + next * id_bytes);
      __builtin_prefetch(connectivity + (start[i] + (next - cell) * size) * id_bytes);
    }
  }
  for (int k = 0; !uneven && k < size; k++)
    for (int i = 0; i < count; i++) {
      corners[k][i] = id_at(connectivity, type, start[i] + k);
      __builtin_prefetch(xyz + corners[k][i] * point_bytes + point_bytes / 2);
    }
  return !uneven;
}

/* The usual case of read_spanned, a corner of all cells at a time: they are alike, and in one list.
 * Returns whether it applied. */
INLINE bool read_like_cells(const block_run *run, double padding, bool single, int from, int to,
                            box_batch *batch) {
  const arete_cells *cells = run->block->cells;
  const int count = run->count, at = run->at;
  int64_t first = 0, corners[MOST_CORNERS][BOX_BATCH];
  for (; run->id[0] >= first + cells->count; cells++)
    first += cells->count;
  const int64_t cell = run->id[0] - first,
                size = cell_start(cells, cell + 1) - cell_start(cells, cell);
  if (run->id[count - 1] >= first + cells->count || size < 1 || size > MOST_CORNERS ||
      !(cells->type == ARETE_INT32
            ? list_corners(run, *cells, ARETE_INT32, first, (int)size, corners)
            : list_corners(run, *cells, ARETE_INT64, first, (int)size, corners)))
    return false;
  const void *xyz = run->block->points.xyz;
  for (int k = 0; k < size; k++) {
    double values[3][BOX_BATCH];
    for (int i = 0; i < count; i++)
      for (int axis = from; axis < to; axis++)
        values[axis - from][i] = coordinate(xyz, single, corners[k][i], axis);
    for (int axis = from; axis < to; axis++) {
      double *lower = batch->lower[axis] + at, *upper = batch->upper[axis] + at;
      for (int i = 0; i < count; i++) {
        const double low = values[axis - from][i] - padding,
                     high = values[axis - from][i] + padding;
        lower[i] = k == 0 ? low : lesser(lower[i], low);
        upper[i] = k == 0 ? high : greater(upper[i], high);
      }
    }
  }
  return true;
}

#endif
