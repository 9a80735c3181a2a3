#include "Skeleton/winding.h"
#include "Ridges/Tracing/outline.h"

/* Ranks know a triangle by its highest cell, and by the axis that its quad lies across. */
static int64_t entry_of(const ridge_zone *zone, const int32_t *vertex) {
  const uint64_t *key = zone->key, width = (uint64_t)zone->space->whole.grid.size[0];
  const int32_t highest = highest_corner(vertex);
  bool along_x = false, along_y = false;
  for (int k = 0; k < 3; k++) {
    const uint64_t a = key[vertex[k]], b = key[vertex[(k + 1) % 3]], step = a < b ? b - a : a - b;
    along_x |= step == 1;
    along_y |= step == width;
  }
  return 3 * (int64_t)highest + along_x + (along_x && along_y);
}

bool wind_across_ranks(context *ctx, const ridge_zone *zone, const skeleton *graph, int32_t *side,
                       int32_t side_count) {
  int32_t *entries = NEW_UNSET(ctx, int32_t, 3 * (int64_t)zone->count);
  double *agreeing = NEW_ZEROED(ctx, double, side_count);
  if (failed(ctx))
    return false;
  for (int64_t triangle = 0; triangle < triangle_count(graph); triangle++) {
    const int32_t *vertex = triangle_at(graph, triangle), own = side[triangle / 2];
    agreeing[own] += zone->is_own[highest_corner(vertex)];
    if (zone->is_trusted[vertex[0]] && zone->is_trusted[vertex[1]] && zone->is_trusted[vertex[2]])
      entries[entry_of(zone, vertex)] = own;
  }
  int32_t joined_count = side_count,
          *joined = join_across_ranks(ctx, zone, entries, 3, true, &joined_count);
  if (!reduce_joined(ctx, joined, joined_count, agreeing, side_count, ARETE_SUM))
    return false;
  FOR_EACH_ITEM (ctx, quad_count(graph), quad) {
    const int32_t even = side[quad] & ~1;
    side[quad] ^= agreeing[even] != agreeing[even + 1] ? agreeing[even] < agreeing[even + 1]
                                                       : joined[even + 1] < joined[even];
  }
  RELEASE(ctx, entries, agreeing, joined);
  return true;
}
