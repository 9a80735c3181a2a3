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
  bounds box = empty_bounds();
  int64_t used = 0;
  for (int64_t i = 0; i < points->count; i++)
    if (!is_unused[i]) {
      include_point(&box, point_at(points, i));
      words[used++] = (uint64_t)i;
    }
  const vec3 size = sub3(box.upper, box.lower);
  const double last = (1 << BITS_PER_AXIS) - 1, scale = last / size.at[largest_axis(size)];
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < used; i++) {
    const vec3 cell = scale3(scale, sub3(point_at(points, (int64_t)words[i]), box.lower));
    for (int axis = 0; axis < 3; axis++)
      words[i] |= spread_bits((uint64_t)lesser(greater(cell.at[axis], 0), last)) << (32 + axis);
  }
  *count = used;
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

static bool number_vertices(context *ctx, const uint64_t *words, int64_t count,
                            triangle_mesh *mesh) {
  list buffer = {0};
  for (int64_t start = 0, end = 0; start < count; start = end) {
    while (end < count && words[end] >> 32 == words[start] >> 32)
      end++;
    buffer.count = 0;
    placed_point *run = APPEND(ctx, &buffer, placed_point, end - start);
    if (!run)
      return false;
    for (int64_t i = start; i < end; i++)
      run[i - start] = (placed_point){mesh->position[i], (int32_t)(words[i] & INT32_MAX)};
    sort_run(run, end - start);
    for (int64_t i = 0; i < end - start; i++) {
      if (i == 0 || compare_places(&run[i - 1], &run[i]) != 0)
        mesh->position[mesh->vertex_count++] = run[i].position;
      mesh->vertex_of_point[run[i].id] = mesh->vertex_count - 1;
    }
  }
  release(ctx, buffer.items);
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
  mesh->position = NEW(ctx, vec3, count);
  if (!words || !mesh->position || !radix_sort(ctx, &words, count, 32, 32 + 3 * BITS_PER_AXIS))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    mesh->position[i] = point_at(points, (int64_t)(words[i] & INT32_MAX));
  if (!number_vertices(ctx, words, count, mesh))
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
