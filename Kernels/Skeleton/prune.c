#include "Core/grouping.h"
#include "Skeleton/skeleton.h"

typedef struct branch {
  double length, radius; /* the largest along it */
  int32_t last;          /* half-link */
  vec3 start;
} branch;

static branch measure_branch(const skeleton *self, int32_t first) {
  branch found = {0, self->vertices[link_origin(self, first)].radius, first,
                  position_of(self, link_origin(self, first))};
  int32_t half = first;
  do {
    found.length += link_length(self, half);
    found.radius = greater(found.radius, self->vertices[link_at(self, half).to].radius);
    found.last = half;
    half = continue_branch(self, half);
  } while (half >= 0 && half != first);
  return found;
}

static bool is_short(const skeleton *self, branch found, branch_limit limit) {
  if (!limit.of_voxels)
    return found.length < greater(limit.least, limit.in_radii * found.radius);
  const int32_t root = link_at(self, found.last).to;
  return !is_free_end(self, root) &&
         greater(distance3(found.start, position_of(self, root)), found.length / 2) <
             limit.least + limit.in_radii * found.radius;
}

static void remove_branch(skeleton *self, int32_t first, int32_t last) {
  for (int32_t half = first; half != last; half = self->first_link[link_at(self, half).to])
    remove_link(self, half);
  remove_link(self, last);
}

/* Each word holds a short spur's length above its free end. */
static bool list_spurs(context *ctx, const skeleton *self, branch_limit limit, list *spurs) {
  spurs->count = 0;
  for (int32_t vertex = 0; vertex < self->vertex_count; vertex++) {
    if (!is_free_end(self, vertex))
      continue;
    const branch found = measure_branch(self, self->first_link[vertex]);
    if (is_short(self, found, limit))
      PUSH(ctx, spurs, uint64_t,
           (uint64_t)lesser(16 * found.length, (1 << 20) - 1) << 32 | (uint64_t)vertex);
  }
  return !failed(ctx);
}

static bool remove_short_loops(context *ctx, skeleton *self, branch_limit limit) {
  bool *seen = NEW_ZEROED(ctx, bool, self->vertex_count);
  if (!seen)
    return false;
  for (int32_t vertex = 0; vertex < self->vertex_count; vertex++) {
    const int32_t first = self->first_link[vertex];
    if (first < 0 || seen[vertex])
      continue;
    int32_t half = first;
    do {
      seen[link_at(self, half).to] = true;
      half = continue_branch(self, half);
    } while (half >= 0 && half != first && !seen[link_at(self, half).to]);
    const branch found = half == first ? measure_branch(self, first) : (branch){.length = INFINITY};
    if (is_short(self, found, limit))
      remove_branch(self, first, found.last);
  }
  release(ctx, seen);
  return true;
}

/* Once a spur is gone, its sibling may be the end of a long branch; so each is measured again. */
bool prune_branches(context *ctx, skeleton *self, branch_limit limit) {
  for (bool pruned = true; pruned;) {
    list spurs = {0};
    if (!list_spurs(ctx, self, limit, &spurs))
      return false;
    uint64_t *words = spurs.items;
    pruned = spurs.count > 0;
    if (pruned && !radix_sort(ctx, &words, spurs.count, 32, 52))
      return false;
    for (int64_t i = 0; i < spurs.count; i++) {
      const int32_t vertex = (int32_t)(words[i] & INT32_MAX), first = self->first_link[vertex];
      if (first < 0)
        continue;
      const branch found = measure_branch(self, first);
      if (is_short(self, found, limit))
        remove_branch(self, first, found.last);
    }
    release(ctx, words);
  }
  return limit.least == 0 || limit.of_voxels ||
         remove_short_loops(ctx, self, (branch_limit){.least = limit.least});
}
