#include "Core/disjoint_sets.h"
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

/* Triangles that share edges are one patch, whose two windings are the sets 2 n and 2 n + 1. */
int8_t *wind_across_ranks(context *ctx, const ridge_zone *zone, triangle_mesh *mesh) {
  int32_t *patch = new_sets(ctx, mesh->triangle_count),
          *entries = NEW_UNSET(ctx, int32_t, 3 * (int64_t)zone->count);
  if (failed(ctx))
    return NULL;
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (!zone->is_trusted[mesh->vertex[edge]] || !zone->is_trusted[mesh->vertex[next_corner(edge)]])
      mesh->twin[edge] = NON_MANIFOLD;
    else if (mesh->twin[edge] >= 0 && mesh->twin[edge] < edge)
      join_sets(patch, edge / 3, mesh->twin[edge] / 3);
  const int32_t count = 2 * number_sets(ctx, patch, mesh->triangle_count);
  int8_t *reversed = find_reversed_triangles(ctx, mesh);
  double *agreeing = NEW_ZEROED(ctx, double, count);
  if (failed(ctx))
    return NULL;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const int32_t *vertex = mesh->vertex + 3 * (int64_t)triangle,
                  set = 2 * patch[triangle] + reversed[triangle];
    agreeing[set] += zone->is_own[highest_corner(vertex)];
    if (zone->is_trusted[vertex[0]] && zone->is_trusted[vertex[1]] && zone->is_trusted[vertex[2]])
      entries[entry_of(zone, vertex)] = set;
  }
  int32_t joined_count = count,
          *joined = join_across_ranks(ctx, zone, entries, 3, true, &joined_count);
  if (!reduce_joined(ctx, joined, joined_count, agreeing, count, ARETE_SUM))
    return NULL;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const int32_t set = 2 * patch[triangle];
    const bool flips = agreeing[set] != agreeing[set + 1] ? agreeing[set] < agreeing[set + 1]
                                                          : joined[set + 1] < joined[set];
    reversed[triangle] = (int8_t)(reversed[triangle] ^ flips);
  }
  RELEASE(ctx, patch, entries, agreeing, joined);
  return reversed;
}
