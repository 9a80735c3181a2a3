#include "Core/grouping.h"
#include "Skeleton/lists.h"
#include "Skeleton/skeleton.h"

typedef struct branch {
  double length, radius; /* the largest along it */
  int32_t last;          /* half-link */
  int32_t start;
} branch;

static branch measure_branch(const skeleton *self, int32_t first) {
  branch found = {0, self->vertices[link_origin(self, first)].radius, first,
                  link_origin(self, first)};
  int32_t half = first;
  do {
    found.length += link_length(self, half);
    found.radius = greater(found.radius, self->vertices[link_at(self, half).to].radius);
    found.last = half;
    half = continue_branch(self, half);
  } while (half >= 0 && half != first);
  return found;
}

/* The end of a trunk is no spur of the twig that leaves it, and neither is what the border cuts. */
static double shortest_resolved(const skeleton *self, branch found, double in_radii) {
  const double radius = self->vertices[found.start].radius;
  double thinnest = found.radius;
  EACH_LINK (half, self, link_at(self, found.last).to) {
    thinnest = lesser(thinnest, self->vertices[link_at(self, half).to].radius);
  }
  const bool is_cut =
      is_free_end(self, found.start) && leaves_image(&self->frame, position_of(self, found.start),
                                                     heading_at(self, found.start, radius));
  return lesser(in_radii * (radius > 1.8 * thinnest ? thinnest : found.radius),
                is_cut && found.radius < 1.8 * radius ? 1.5 * found.radius : INFINITY);
}

static bool is_short(const skeleton *self, branch found, branch_limit limit) {
  if (!limit.of_voxels)
    return found.length < limit.least ||
           (found.length < limit.in_radii * found.radius &&
            found.length < shortest_resolved(self, found, limit.in_radii));
  const int32_t root = link_at(self, found.last).to;
  return !is_free_end(self, root) &&
         greater(distance3(position_of(self, found.start), position_of(self, root)),
                 found.length / 2) < limit.least + limit.in_radii * found.radius;
}

static void remove_branch(skeleton *self, int32_t first, int32_t last) {
  for (int32_t half = first; half != last; half = self->first_link[link_at(self, half).to])
    remove_link(self, half);
  remove_link(self, last);
}

/* The word holds a short spur's length above its free end. */
static void list_spur(context *ctx, const skeleton *self, int32_t end, branch_limit limit,
                      list *spurs) {
  if (self->first_link[end] < 0)
    return;
  const branch found = measure_branch(self, self->first_link[end]);
  if (is_short(self, found, limit))
    PUSH(ctx, spurs, uint64_t,
         (uint64_t)lesser(16 * found.length, (1 << 20) - 1) << 32 | (uint64_t)end);
}

static void remove_if_short(skeleton *self, int32_t first, branch_limit limit) {
  const branch found = measure_branch(self, first);
  if (is_short(self, found, limit))
    remove_branch(self, first, found.last);
}

/* Once a spur is gone, its sibling may be the end of a long branch; so each is measured again. */
static bool remove_spurs(context *ctx, skeleton *self, const list *spurs, branch_limit limit) {
  uint64_t *words = spurs->items;
  if (!radix_sort(ctx, &words, spurs->count, 32, 52))
    return false;
  for (int64_t i = 0; i < spurs->count; i++)
    if (self->first_link[words[i] & INT32_MAX] >= 0)
      remove_if_short(self, self->first_link[words[i] & INT32_MAX], limit);
  release(ctx, words);
  return true;
}

static bool remove_short_loops(context *ctx, skeleton *self, branch_limit limit) {
  list branches = {0};
  int64_t first_loop = 0;
  if (!list_branches(ctx, self, &branches, &first_loop))
    return false;
  const skeleton_branch *loops = (const skeleton_branch *)branches.items + first_loop;
  FOR_EACH_WALK (ctx, branches.count - first_loop, loop)
    remove_if_short(self, loops[loop].first, limit);
  release(ctx, branches.items);
  return true;
}

/* A spur leaves at least two links or a sheet at its root, so no free end is ever new. */
bool prune_branches(context *ctx, skeleton *self, branch_limit limit) {
  list ends = {0};
  LIST_WHERE(ctx, &ends, self->vertex_count, vertex, is_free_end(self, (int32_t)vertex));
  for (bool pruned = true; pruned;) {
    list spurs = {0};
    COLLECT(ctx, &spurs, uint64_t, ends.count, FEWEST_WALKS, i, found,
            list_spur(ctx, self, ((const int32_t *)ends.items)[i], limit, &found));
    pruned = spurs.count > 0;
    if (failed(ctx) || !remove_spurs(ctx, self, &spurs, limit))
      return false;
  }
  release(ctx, ends.items);
  return limit.least == 0 || limit.of_voxels ||
         remove_short_loops(ctx, self, (branch_limit){.least = limit.least});
}
