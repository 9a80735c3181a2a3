/* Computes boxes from the user's arrays. No product here is rounded and then added to, so fused
 * arithmetic cannot make two readings of a box differ. */
#include "Intersection/BroadPhase/slab_finder.h"
#include "Intersection/intervals.h"

#include <float.h>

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

/* The boxes that points span: the bounds of cells, and pairs of corners. */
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

typedef float four_floats __attribute__((vector_size(16), aligned(4), may_alias));

INLINE four_floats four_at(const float *xyz, int64_t point) {
  return *(const four_floats *)(xyz + 3 * point);
}

/* The most usual case, with a point in one vector. Its fourth number is the next point's first, so
 * false is returned if the last point is among the corners. */
INLINE bool read_float_triangles(const block_run *run, double padding, int64_t corners[][BOX_BATCH],
                                 box_batch *batch) {
  const float *xyz = run->block->points.xyz;
  const int64_t last = run->block->points.count - 1;
  const int count = run->count, at = run->at;
  int64_t at_end = 0;
  for (int i = 0; i < count; i++)
    at_end |= (corners[0][i] == last) | (corners[1][i] == last) | (corners[2][i] == last);
  if (at_end)
    return false;
  float lower[BOX_BATCH][4], upper[BOX_BATCH][4];
  for (int i = 0; i < count; i++) {
    const four_floats a = four_at(xyz, corners[0][i]), b = four_at(xyz, corners[1][i]),
                      c = four_at(xyz, corners[2][i]);
#pragma omp simd
    for (int k = 0; k < 4; k++) {
      const float low = a[k] < b[k] ? a[k] : b[k], high = a[k] > b[k] ? a[k] : b[k];
      lower[i][k] = low < c[k] ? low : c[k];
      upper[i][k] = high > c[k] ? high : c[k];
    }
  }
  for (int i = 0; i < count; i++) {
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
      batch->lower[axis][at + i] = lower[i][axis] - padding;
      batch->upper[axis][at + i] = upper[i][axis] + padding;
    }
  }
  return true;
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
  if (single && size == 3 && to - from == 3 && read_float_triangles(run, padding, corners, batch))
    return true;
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

INLINE void gather_values(const arete_values *values, const block_run *run, double *target) {
  const int64_t stride = max64(values->stride, 1), bytes = (int64_t)size_of_type(values->type);
  for (int i = 0; i < run->count; i++) {
    if (run->ahead)
      __builtin_prefetch((const char *)values->data +
                         (run->ahead[i].box - run->block_start) * stride * bytes);
    if (values->type == ARETE_FLOAT64)
      target[i] = ((const double *)values->data)[run->id[i] * stride];
    else if (values->type == ARETE_FLOAT32)
      target[i] = ((const float *)values->data)[run->id[i] * stride];
    else
      read_values(values, run->id[i], 1, target + i);
  }
}

INLINE void read_around_points(const block_run *run, double padding, bool single, int from, int to,
                               box_batch *batch) {
  const arete_boxes *block = run->block;
  const char *xyz = block->points.xyz;
  const int64_t bytes = single ? 12 : 24;
  const int count = run->count, at = run->at;
  for (int i = 0; i < count; i++) {
    if (run->ahead && to - from == 1)
      __builtin_prefetch(xyz + (run->ahead[i].box - run->block_start) * bytes + from * bytes / 3);
    for (int axis = from; axis < to; axis++)
      batch->lower[axis][at + i] = coordinate(xyz, single, run->id[i], axis);
  }
  const bool spheres = block->kind == ARETE_SPHERES_AT_POINTS;
  const arete_values *sizes = spheres ? &block->radii : &block->edge_lengths;
  double half[BOX_BATCH];
  for (int i = 0; i < count; i++)
    half[i] = spheres ? block->radius : block->edge_length;
  if (sizes->data)
    gather_values(sizes, run, half);
  for (int i = 0; i < count; i++)
    half[i] = spheres ? reach_of_sphere(half[i], padding) : half[i] / 2;
  const double margin = spheres ? 0 : padding;
  for (int axis = from; axis < to; axis++)
    for (int i = 0; i < count; i++) {
      const double centre = batch->lower[axis][at + i];
      batch->lower[axis][at + i] = lower_around(centre, half[i], margin);
      batch->upper[axis][at + i] = upper_around(centre, half[i], margin);
    }
}

static void read_columns(const block_run *run, double padding, int from, int to, box_batch *batch) {
  for (int axis = from; axis < to; axis++) {
    double *lower = batch->lower[axis] + run->at, *upper = batch->upper[axis] + run->at;
    gather_values(&run->block->minimum[axis], run, lower);
    gather_values(&run->block->maximum[axis], run, upper);
    for (int i = 0; i < run->count; i++) {
      lower[i] -= padding;
      upper[i] += padding;
    }
  }
}

INLINE bool is_around_points(const arete_boxes *block) {
  return block->kind == ARETE_CUBES_AT_POINTS || block->kind == ARETE_SPHERES_AT_POINTS;
}

INLINE void read_from_points(const block_run *run, double padding, bool single, int from, int to,
                             box_batch *batch) {
  if (is_around_points(run->block))
    read_around_points(run, padding, single, from, to, batch);
  else if (run->block->kind != ARETE_CELL_BOUNDS ||
           !read_like_cells(run, padding, single, from, to, batch))
    read_spanned(run, padding, single, from, to, batch);
}

/* Along one axis, or along all if that is negative. */
INLINE void read_run(const box_set *set, const block_run *run, int axis, box_batch *batch) {
  const arete_boxes *block = run->block;
  const int from = axis < 0 ? 0 : axis, to = axis < 0 ? set->dimensions : axis + 1;
  if (block->kind == ARETE_COLUMNS)
    read_columns(run, set->padding, from, to, batch);
  else if (block->points.type == ARETE_FLOAT32)
    read_from_points(run, set->padding, true, from, axis < 0 ? 3 : to, batch);
  else
    read_from_points(run, set->padding, false, from, axis < 0 ? 3 : to, batch);
  for (int i = 0; block->ignored && i < run->count; i++)
    for (int each = from; block->ignored[run->id[i]] && each < to; each++) {
      batch->lower[each][run->at + i] = INFINITY;
      batch->upper[each][run->at + i] = -INFINITY;
    }
}

INLINE int read_batch(const box_set *set, const box_group *group, int64_t start, int axis,
                      box_batch *batch) {
  const int count = (int)min64(BOX_BATCH, group->count - start);
  block_run run;
  for (run.at = 0; run.at < count; run.at += run.count) {
    const box_group rest = part_of(*group, start + run.at, group->count);
    const int block = range_holding(set->block_start, set->block_count, entry_at(&rest, 0).box);
    const int64_t end = set->block_start[block + 1];
    int length = count - run.at;
    while (entry_at(&rest, length - 1).box >= end)
      length--;
    run.block = &set->blocks[block];
    run.block_start = (int32_t)set->block_start[block];
    run.count = length;
    for (int i = 0; i < length; i++)
      run.id[i] = entry_at(&rest, i).box - run.block_start;
    const bool more = rest.entries && rest.count >= BOX_BATCH + length &&
                      rest.entries[BOX_BATCH + length - 1].box < end;
    run.ahead = more ? rest.entries + BOX_BATCH : NULL;
    read_run(set, &run, axis, batch);
  }
  return count;
}

int ISA_NAME(read_boxes)(const box_set *set, const box_group *group, int64_t start,
                         box_batch *batch) {
  return read_batch(set, group, start, -1, batch);
}

INLINE void to_frame(const box_frame *frame, int axis, const double *values, int count,
                     float *target) {
  const double origin = frame->origin[axis], scale = frame->scale[axis];
  for (int i = 0; i < count; i++)
    target[i] = (float)lesser(greater((values[i] - origin) * scale, -FLT_MAX), FLT_MAX);
}

/* The first cut of a mesh reads float triangles in their order, and needs neither lists nor double.
 * Returns whether they were such. */
INLINE bool read_triangles_in_order(const arete_boxes *block, const arete_cells *cells,
                                    arete_type type, int64_t first, int count, int axis,
                                    float *restrict lower, float *restrict upper) {
  const int64_t start = id_at(cells->offsets, type, first);
  int64_t uneven = 0;
  for (int64_t i = 1; i <= count; i++)
    uneven |= id_at(cells->offsets, type, first + i) - start - 3 * i;
  const float *along = (const float *)block->points.xyz + axis;
  for (int64_t i = 0, at = start; !uneven && i < count; i++, at += 3) {
    const float a = along[3 * id_at(cells->connectivity, type, at)],
                b = along[3 * id_at(cells->connectivity, type, at + 1)],
                c = along[3 * id_at(cells->connectivity, type, at + 2)], low = a < b ? a : b,
                high = a > b ? a : b;
    lower[i] = low < c ? low : c;
    upper[i] = high > c ? high : c;
  }
  return !uneven;
}

static bool read_axis_quickly(const box_set *set, int64_t first, int count, int axis, float *lower,
                              float *upper) {
  const int index = range_holding(set->block_start, set->block_count, first);
  const arete_boxes *block = &set->blocks[index];
  const arete_cells *cells = block->cells;
  if (block->kind != ARETE_CELL_BOUNDS)
    return false;
  first -= set->block_start[index];
  int ignored = 0;
  for (int64_t i = first; block->ignored && i < min64(first + count, set->block_start[index + 1] -
                                                                         set->block_start[index]);
       i++)
    ignored |= block->ignored[i];
  for (; first >= cells->count; cells++)
    first -= cells->count;
  return !ignored && first + count <= cells->count &&
         (cells->type == ARETE_INT32
              ? read_triangles_in_order(block, cells, ARETE_INT32, first, count, axis, lower, upper)
              : read_triangles_in_order(block, cells, ARETE_INT64, first, count, axis, lower,
                                        upper));
}

int ISA_NAME(read_axis)(const box_set *set, const box_frame *frame, const box_group *group,
                        int64_t start, int axis, float lower[BOX_BATCH], float upper[BOX_BATCH]) {
  if (axis < 0)
    __builtin_unreachable();
  const int count = (int)min64(BOX_BATCH, group->count - start);
  /* The frame of exact floats leaves them as they are. */
  if (set->exact_in_float && !group->entries &&
      read_axis_quickly(set, group->first + start, count, axis, lower, upper))
    return count;
  box_batch batch;
  read_batch(set, group, start, axis, &batch);
  to_frame(frame, axis, batch.lower[axis], count, lower);
  to_frame(frame, axis, batch.upper[axis], count, upper);
  return count;
}

/* Whether each float gives its double back. Not inlined: GCC 12 can drop a rounding that it sees
 * undone. */
static __attribute__((noinline)) bool kept_exactly(const box_frame *frame, int axis,
                                                   const double *values, int count,
                                                   const float *rounded) {
  const double origin = frame->origin[axis], unscale = 1 / frame->scale[axis];
  int lost = 0;
  for (int i = 0; i < count; i++)
    lost |= (rounded[i] * unscale + origin != values[i]) | (fabsf(rounded[i]) == FLT_MAX);
  return !lost;
}

/* The points of the next batch. Asked for one by one, they arrive while this batch is stored. */
typedef struct next_points {
  const entry *entries; /* NULL if there are none */
  const char *xyz;
  int64_t first, bytes;
} next_points;

INLINE next_points points_after(const box_set *set, const box_group *group, int64_t start) {
  if (!group->entries || start + 2 * (int64_t)BOX_BATCH > group->count)
    return (next_points){0};
  const entry *next = group->entries + start + BOX_BATCH;
  const int index = range_holding(set->block_start, set->block_count, next->box);
  const arete_boxes *block = &set->blocks[index];
  const bool wanted =
      is_around_points(block) && next[BOX_BATCH - 1].box < set->block_start[index + 1];
  return (next_points){wanted ? next : NULL, block->points.xyz, set->block_start[index],
                       block->points.type == ARETE_FLOAT32 ? 12 : 24};
}

INLINE box_group copy_group(const box_set *set, const box_frame *frame, const slab_finder *finder,
                            box_group group, int dimensions, box_copy *target, entry *entries,
                            slab_span *spans) {
  box_copy copy = {target->records, dimensions, target->count, target->rounded};
  int32_t kept = 0, cursors[MAXIMUM_SLABS] = {0};
  for (int64_t start = 0; start < group.count; start += BOX_BATCH) {
    box_batch batch;
    float lower[MAXIMUM_AXES][BOX_BATCH], upper[MAXIMUM_AXES][BOX_BATCH];
    slab_span own[BOX_BATCH];
    const int count = ISA_NAME(read_boxes)(set, &group, start, &batch);
    for (int axis = 0; axis < dimensions; axis++) {
      to_frame(frame, axis, batch.lower[axis], count, lower[axis]);
      to_frame(frame, axis, batch.upper[axis], count, upper[axis]);
      if (!set->exact_in_float && !(copy.rounded >> axis & 1) &&
          !(kept_exactly(frame, axis, batch.lower[axis], count, lower[axis]) &&
            kept_exactly(frame, axis, batch.upper[axis], count, upper[axis])))
        copy.rounded |= 1U << axis;
    }
    find_spans(finder, lower[finder->plan->axis], upper[finder->plan->axis], count, own);
    const next_points next = points_after(set, &group, start);
    for (int i = 0; i < count; i++) {
      if (next.entries) {
        const char *point = next.xyz + (next.entries[i].box - next.first) * next.bytes;
        __builtin_prefetch(point, 0, 0);
        __builtin_prefetch(point + next.bytes - 1, 0, 0);
      }
      const slab_span span = own[i];
      if (span.first > span.last)
        continue;
      const entry given = entry_at(&group, start + i);
      int32_t place = cursors[span.first];
      const bool full = place % PAGE_BOXES == 0;
      place = full ? copy.count : place;
      copy.count += full * PAGE_BOXES;
      cursors[span.first] = place + 1;
      box_record *record = record_at(&copy, place);
      /* There are more slabs than the processor follows by itself. */
      __builtin_prefetch((const char *)record + 128, 1);
      record->id = given.box;
      for (int axis = 0; axis < dimensions; axis++) {
        record->bounds[axis][0] = lower[axis][i];
        record->bounds[axis][1] = upper[axis][i];
      }
      entries[kept] = (entry){place, given.foreign};
      spans[kept++] = span;
    }
  }
  for (int slab = 0; slab < MAXIMUM_SLABS; slab++)
    for (int32_t place = cursors[slab]; place % PAGE_BOXES != 0; place++)
      record_at(&copy, place)->id = record_at(&copy, place - 1)->id;
  *target = copy;
  return (box_group){entries, 0, kept};
}

box_group ISA_NAME(copy_boxes)(const box_set *set, const box_frame *frame, const box_plan *plan,
                               const box_group *group, box_copy *copy, entry *entries,
                               slab_span *spans) {
  slab_finder finder;
  prepare_finder(plan, &finder);
  return set->dimensions == 3
             ? copy_group(set, frame, &finder, *group, 3, copy, entries, spans)
             : copy_group(set, frame, &finder, *group, set->dimensions, copy, entries, spans);
}
