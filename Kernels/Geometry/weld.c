/* Sorting by Morton code brings equal points together and gives the numbering in one step. */
#include "Core/morton.h"
#include "Geometry/triangle_mesh.h"

enum { BITS_PER_AXIS = 10, SHORT_RUN = 24 };

typedef struct placed_point {
  vec3 position;
  int32_t id;
} placed_point;

/* Each word holds a used point's code above its id. */
static uint64_t *encode_points(context *ctx, const arete_points *points, const int32_t *is_unused,
                               int64_t *count) {
  uint64_t *words = NEW(ctx, uint64_t, points->count);
  if (!words)
    return NULL;
  bounds of_span[MOST_SPANS], box = empty_bounds();
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, points->count, span) {
    bounds own = empty_bounds();
    int64_t used = 0;
    FOR_IN_SPAN (points->count, span, i)
      if (!is_unused[i]) {
        include_point(&own, point_at(points, i));
        used++;
      }
    of_span[span] = own;
    before[span] = used;
  }
  for (int span = 0; span < span_count(points->count); span++)
    if (before[span] > 0) {
      include_point(&box, of_span[span].lower);
      include_point(&box, of_span[span].upper);
    }
  *count = totals_before(before, points->count);
  const vec3 size = sub3(box.upper, box.lower);
  const double last = (1 << BITS_PER_AXIS) - 1, scale = last / size.at[largest_axis(size)];
  FOR_EACH_SPAN (ctx, points->count, span) {
    uint64_t *next = words + before[span];
    FOR_IN_SPAN (points->count, span, i) {
      if (is_unused[i])
        continue;
      const vec3 cell = scale3(scale, sub3(point_at(points, i), box.lower));
      uint64_t word = (uint64_t)i;
      for (int axis = 0; axis < 3; axis++)
        word |= spread_bits((uint64_t)lesser(greater(cell.at[axis], 0), last)) << (32 + axis);
      *next++ = word;
    }
  }
  return words;
}

static int compare_places(const void *first, const void *second) {
  const vec3 a = ((const placed_point *)first)->position,
             b = ((const placed_point *)second)->position;
  for (int axis = 0; axis < 3; axis++)
    if (a.at[axis] != b.at[axis])
      return a.at[axis] < b.at[axis] ? -1 : 1;
  return 0;
}

static void sort_run(placed_point *run, int64_t length) {
  if (length > SHORT_RUN) {
    qsort(run, (size_t)length, sizeof *run, compare_places);
    return;
  }
  for (int64_t i = 1; i < length; i++) {
    const placed_point moved = run[i];
    int64_t at = i;
    for (; at > 0 && compare_places(&run[at - 1], &moved) > 0; at--)
      run[at] = run[at - 1];
    run[at] = moved;
  }
}

/* Sorts each run of equal codes by position. The distinct positions then begin at `first`, and each
 * word holds the number of its own among them above the id. Returns how many. */
static int64_t merge_runs(context *ctx, uint64_t *words, vec3 *position, int64_t first,
                          int64_t beyond) {
  list buffer = {0};
  int64_t distinct = 0;
  for (int64_t start = first, end = first; start < beyond; start = end) {
    while (end < beyond && words[end] >> 32 == words[start] >> 32)
      end++;
    buffer.count = 0;
    placed_point *run = APPEND(ctx, &buffer, placed_point, end - start);
    if (!run)
      return 0;
    for (int64_t i = start; i < end; i++)
      run[i - start] = (placed_point){position[i], (int32_t)(words[i] & INT32_MAX)};
    sort_run(run, end - start);
    for (int64_t i = 0; i < end - start; i++) {
      if (i == 0 || compare_places(&run[i - 1], &run[i]) != 0)
        position[first + distinct++] = run[i].position;
      words[start + i] = (uint64_t)(distinct - 1) << 32 | (uint64_t)run[i].id;
    }
  }
  release(ctx, buffer.items);
  return distinct;
}

static bool number_vertices(context *ctx, const arete_points *points, uint64_t *words,
                            int64_t count, triangle_mesh *mesh) {
  int64_t start[MOST_SPANS + 1] = {0}, before[MOST_SPANS + 1];
  for (int span = 1; span <= span_count(count); span++) {
    int64_t at = max64(start[span - 1], span_start(count, span));
    while (at < count && words[at] >> 32 == words[at - 1] >> 32)
      at++;
    start[span] = at;
  }
  vec3 *sorted = NEW(ctx, vec3, count);
  if (!sorted)
    return false;
  FOR_EACH_SPAN (ctx, count, span) {
    for (int64_t i = start[span]; i < start[span + 1]; i++)
      sorted[i] = point_at(points, (int64_t)(words[i] & INT32_MAX));
    before[span] = merge_runs(ctx, words, sorted, start[span], start[span + 1]);
  }
  mesh->vertex_count = (int32_t)(before[span_count(count)] = totals_before(before, count));
  const bool has_gaps = mesh->vertex_count < count && span_count(count) > 1;
  mesh->position = has_gaps ? NEW(ctx, vec3, mesh->vertex_count) : sorted;
  if (failed(ctx))
    return false;
  FOR_EACH_SPAN (ctx, count, span) {
    for (int64_t i = start[span]; i < start[span + 1]; i++)
      mesh->vertex_of_point[words[i] & INT32_MAX] =
          (int32_t)(before[span] + (int64_t)(words[i] >> 32));
    if (has_gaps)
      memcpy(mesh->position + before[span], sorted + start[span],
             (size_t)(before[span + 1] - before[span]) * sizeof *sorted);
  }
  if (has_gaps)
    release(ctx, sorted);
  return true;
}

bool weld(context *ctx, const arete_points *points, triangle_mesh *mesh) {
  int32_t *vertex_of_point = mesh->vertex_of_point = NEW_UNSET(ctx, int32_t, points->count);
  if (!vertex_of_point)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t corner = 0; corner < 3 * mesh->triangle_count; corner++)
    __atomic_store_n(&vertex_of_point[mesh->vertex[corner]], 0, __ATOMIC_RELAXED);
  int64_t count = 0;
  uint64_t *words = encode_points(ctx, points, vertex_of_point, &count);
  if (!words || !radix_sort(ctx, &words, count, 32, 32 + 3 * BITS_PER_AXIS) ||
      !number_vertices(ctx, points, words, count, mesh))
    return false;
  release(ctx, words);
  PARALLEL_FOR(ctx)
  for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    int32_t *v = mesh->vertex + 3 * triangle;
    for (int k = 0; k < 3; k++)
      v[k] = vertex_of_point[v[k]];
    if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0])
      v[0] = v[1] = v[2] = -1;
  }
  return true;
}
