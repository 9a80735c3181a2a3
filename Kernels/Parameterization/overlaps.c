/* A chart without flipped triangles covers no place twice unless its outer border crosses itself,
 * which only a free border can. */
#include "Parameterization/chart_repair.h"
#include "Parameterization/flatten.h"

/* A loop is divided into so many, each with at most one crossing, so that the cuts are few. */
enum { STRETCHES = 64, SHORTEST_STRETCH = 200 };

static double side_of(uv_pair a, uv_pair b, uv_pair p) {
  return (b.u - a.u) * (p.v - a.v) - (b.v - a.v) * (p.u - a.u);
}

/* The two banks of a slit in a flat sheet coincide, and do not count. */
static bool straddles(uv_pair a, uv_pair b, uv_pair c, uv_pair d) {
  const double p = side_of(a, b, c), q = side_of(a, b, d),
               margin = 1e-7 * hypot(b.u - a.u, b.v - a.v);
  return lesser(p, q) < -margin && greater(p, q) > margin;
}

/* Sweeps the edges from left to right. The outline has a length of 1, around the origin. */
static void find_crossings(context *ctx, const layout *self, const border_loop *loop,
                           uint64_t *words, list *found) {
  const int64_t length = max64(loop->count / STRETCHES + 1, SHORTEST_STRETCH);
  bool taken[STRETCHES] = {false};
  for (int32_t i = 0; i < loop->count; i++)
    words[i] = sortable_word(
        (float)(1 + lesser(place_of(self, loop, i)->u, place_of(self, loop, i + 1)->u)), i);
  sort_words(words, loop->count);
  for (int32_t m = 0; m < loop->count; m++) {
    const int32_t i = (int32_t)(words[m] & INT32_MAX);
    const uv_pair a = *place_of(self, loop, i), b = *place_of(self, loop, i + 1);
    const uint64_t last = sortable_word((float)(1 + greater(a.u, b.u)), INT32_MAX);
    for (int32_t n = m + 1; n < loop->count && words[n] <= last; n++) {
      const int32_t j = (int32_t)(words[n] & INT32_MAX);
      const uv_pair c = *place_of(self, loop, j), d = *place_of(self, loop, j + 1);
      if (greater(c.v, d.v) > lesser(a.v, b.v) && lesser(c.v, d.v) < greater(a.v, b.v) &&
          straddles(a, b, c, d) && straddles(c, d, a, b) && !taken[i / length] &&
          !taken[j / length]) {
        PUSH(ctx, found, crossing_edges, {loop->chart, {loop->edges[i], loop->edges[j]}});
        taken[i / length] = taken[j / length] = true;
      }
    }
  }
}

bool find_overlaps(context *ctx, layout *self) {
  self->crossings.count = 0;
  if (self->options->boundary != ARETE_BOUNDARY_FREE)
    return true;
  uint64_t *words = NEW(ctx, uint64_t, self->surface.mesh.vertex_count);
  for (int32_t c = 0; words && c < self->atlas.chart_count; c++)
    find_crossings(ctx, self, &self->atlas.loops[self->atlas.charts[c].outer], words,
                   &self->crossings);
  release(ctx, words);
  return !failed(ctx);
}

bool separate_overlaps(context *ctx, layout *self, change *changes) {
  const crossing_edges *all = self->crossings.items;
  const triangle_mesh *mesh = &self->surface.mesh;
  path_tree from[2];
  uint8_t *label = NEW(ctx, uint8_t, mesh->triangle_count);
  for (int side = 0; side < 2; side++) {
    if (!label || !create_path_tree(ctx, mesh, &from[side]))
      return false;
    for (int64_t i = 0; i < self->crossings.count; i++)
      if (changes[all[i].chart] == UNCHANGED)
        add_root(ctx, &from[side], mesh->vertex[all[i].edge[side]]);
    if (!grow_path_tree(ctx, &self->surface, &from[side]))
      return false;
  }
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    float sum[2] = {0, 0};
    for (int k = 0; k < 6; k++)
      sum[k / 3] += from[k / 3].distance[mesh->vertex[3 * triangle + k % 3]];
    label[triangle] = sum[0] < sum[1];
  }
  for (int64_t i = 0; i < self->crossings.count; i++)
    for (int side = 0; side < 2 && changes[all[i].chart] == UNCHANGED; side++)
      label[all[i].edge[side] / 3] = side == 0;
  const bool cut = cut_out_labelled(ctx, self, label, SOLVE_NEITHER, changes);
  release_path_tree(ctx, &from[0]);
  release_path_tree(ctx, &from[1]);
  release(ctx, label);
  return cut;
}
