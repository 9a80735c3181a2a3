/* Adds a layer's links and triangles. A covered vertex is replaced by one of an earlier layer,
 * which closes the seam. */
#include "Core/grouping.h"
#include "Geometry/triangle_mesh.h"
#include "Ridges/Layers/layers.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"

static bool points_at(const merging *self, int32_t end, int32_t other) {
  const vec3 position = position_of(&self->graph, end),
             heading = unit3(sub3(position_of(&self->graph, self->beyond[end]), position));
  return dot3(heading, unit3(sub3(position_of(&self->graph, other), position))) > 0.5;
}

/* Two loose ends may be so near that they cover all between them. */
static void close_gap(context *ctx, merging *self, int32_t a, int32_t b) {
  if (a < 0 || b < 0 || a == b || self->beyond[a] < 0 || self->beyond[b] < 0 ||
      !points_at(self, a, b) || !points_at(self, b, a))
    return;
  add_link(ctx, &self->graph, a, b);
  self->beyond[a] = self->beyond[b] = -1;
}

static void sew_piece(context *ctx, merging *self, const layer *own, const int32_t *loose_end,
                      const int64_t point[2]) {
  const uint8_t *fate = self->fate + own->first_vertex;
  int32_t vertex[2];
  if (fate[point[0]] == LEFT_OUT || fate[point[1]] == LEFT_OUT)
    return;
  if (fate[point[0]] == COVERED && fate[point[1]] == COVERED) {
    close_gap(ctx, self, loose_end[point[0]], loose_end[point[1]]);
    return;
  }
  for (int k = 0; k < 2; k++) {
    const int32_t end = fate[point[k]] == COVERED ? loose_end[point[k]] : -1;
    vertex[k] = self->stand_in[own->first_vertex + point[k]];
    if (end >= 0 && self->beyond[end] >= 0 &&
        (end == vertex[k] || points_at(self, end, own->first_vertex + (int32_t)point[1 - k]))) {
      vertex[k] = end;
      self->beyond[end] = -1;
    }
  }
  add_link(ctx, &self->graph, vertex[0], vertex[1]);
}

/* One after another, since a loose end is used up. Curves are few beside the samples. */
bool sew_curves(context *ctx, merging *self, const layer *own, const int32_t *loose_end) {
  for (int64_t line = 0; line < own->found->line_count; line++)
    EACH_LINE_PIECE(point, own->found, line) { sew_piece(ctx, self, own, loose_end, point); }
  const int32_t first = own->first_vertex;
  COLLECT(ctx, &self->loose_ends, int32_t, own->found->point_count, FEWEST_TESTS, point, found,
          if (self->fate[first + point] == KEPT && self->beyond[first + point] >= 0 &&
              self->triangle[first + point] < 0)
              PUSH(ctx, &found, int32_t, first + (int32_t)point));
  return !failed(ctx);
}

/* ---- Sheets ---- */

static int32_t plate_of(const layer *own, int64_t triangle) {
  return own->first_segment + own->found->segment_id[own->found->line_count + triangle];
}

/* False for a triangle that is not wanted. */
static bool find_corners(const merging *self, const layer *own, int64_t triangle,
                         int32_t corner[3]) {
  bool any_kept = false;
  for (int k = 0; k < 3; k++) {
    const int32_t vertex =
        own->first_vertex + (int32_t)own->found->triangle_points[3 * triangle + k];
    corner[k] = self->stand_in[vertex];
    if (self->fate[vertex] == LEFT_OUT || self->triangle[corner[k]] < 0)
      return false;
    any_kept |= self->fate[vertex] == KEPT;
  }
  return any_kept && corner[0] != corner[1] && corner[1] != corner[2] && corner[2] != corner[0];
}

static void add_triangle(context *ctx, const merging *self, const layer *own, int64_t triangle,
                         list *corners) {
  int32_t corner[3];
  int32_t *added =
      find_corners(self, own, triangle, corner) ? APPEND(ctx, corners, int32_t, 3) : NULL;
  if (added)
    memcpy(added, corner, sizeof corner);
}

/* Counts, for a plate and a side of an earlier one, the corners at which it carries that on. */
static void tally_seam(context *ctx, const merging *self, int index, int64_t triangle,
                       list *tallies) {
  const layer *own = &self->layers[index];
  int32_t corner[3];
  if (!find_corners(self, own, triangle, corner))
    return;
  for (int k = 0; k < 3; k++) {
    if (corner[k] >= own->first_vertex || self->beyond[corner[k]] < 0)
      continue;
    const layer *other = layer_of(self, index, corner[k]);
    const int32_t met = self->triangle[corner[k]];
    const double cosine = dot3(normal_of(self, own, triangle), normal_of(self, other, met));
    if (fabs(cosine) > 0.7)
      add_tally(ctx, tallies,
                (pair_tally){{2 * (uint64_t)plate_of(own, triangle),
                              2 * (uint64_t)plate_of(other, met) + (cosine < 0)},
                             1});
  }
}

/* Where a junction crosses the seam, each plate touches the others too. So two are one only if one
 * of them has no longer seam. */
static bool join_plates(context *ctx, const merging *self, const layer *own, list *tallies) {
  merge_tallies(ctx, tallies);
  const pair_tally *all = tallies->items;
  int64_t *longest = NEW_ZEROED(ctx, int64_t, own->first_segment + own->found->segments.count);
  if (!longest)
    return false;
  for (int64_t i = 0; i < 2 * tallies->count; i++) {
    int64_t *held = &longest[all[i / 2].key[i % 2] / 2];
    *held = max64(*held, all[i / 2].count);
  }
  for (int64_t i = 0; i < tallies->count; i++) {
    const int32_t a = (int32_t)all[i].key[0], b = (int32_t)all[i].key[1];
    if (all[i].count < min64(longest[a / 2], longest[b / 2]) ||
        find_set(self->sides, a) == find_set(self->sides, b ^ 1))
      continue;
    join_sets(self->sides, a, b);
    join_sets(self->sides, a ^ 1, b ^ 1);
  }
  RELEASE(ctx, longest, tallies->items);
  return true;
}

bool sew_sheets(context *ctx, merging *self, int index) {
  const layer *own = &self->layers[index];
  list tallies = {0};
  COLLECT(ctx, &self->graph.triangles, int32_t, own->found->triangle_count, FEWEST_TESTS, triangle,
          found, add_triangle(ctx, self, own, triangle, &found));
  COLLECT(ctx, &tallies, pair_tally, own->found->triangle_count, FEWEST_TESTS, triangle, found,
          tally_seam(ctx, self, index, triangle, &found));
  return !failed(ctx) && join_plates(ctx, self, own, &tallies);
}

static bool number_sheets(context *ctx, skeleton *graph) {
  FOR_EACH_ITEM (ctx, graph->triangles.count, corner)
    STORE(graph->sheet[triangle_at(graph, 0)[corner]], triangle_at(graph, 0)[corner]);
  FOR_EACH_ITEM (ctx, triangle_count(graph), triangle)
    for (int k = 1; k < 3; k++)
      join_sets_atomically(graph->sheet, triangle_at(graph, triangle)[0],
                           triangle_at(graph, triangle)[k]);
  graph->sheet_count = number_sets(ctx, graph->sheet, graph->vertex_count);
  return !failed(ctx);
}

/* A triangle's highest corner is one of its own layer, and so knows the side that it faces. */
static bool number_plates(context *ctx, merging *self, int count) {
  skeleton *graph = &self->graph;
  uint64_t *keys = allocate_filled(ctx, graph->vertex_count, sizeof *keys, 0xff);
  if (!keys)
    return false;
  FOR_EACH_ITEM (ctx, triangle_count(graph), triangle) {
    const int32_t vertex = highest_corner(triangle_at(graph, triangle)),
                  plate = plate_of(layer_of(self, count, vertex), self->triangle[vertex]),
                  side = self->sides[2 * (int64_t)plate];
    STORE(keys[vertex], (uint64_t)(side / 2) << 32 | (uint64_t)graph->sheet[vertex]);
    if (side & 1)
      turn_triangle(triangle_at(graph, triangle));
  }
  int32_t *plate = graph->plates.of_vertex = first_with_key(ctx, keys, graph->vertex_count);
  if (!plate)
    return false;
  FOR_EACH_ITEM (ctx, graph->vertex_count, vertex)
    plate[vertex] = keys[vertex] == UINT64_MAX ? -1 : plate[vertex];
  graph->plates.count = number_sets(ctx, plate, graph->vertex_count);
  if (!(graph->plates.sheet = NEW(ctx, int32_t, graph->plates.count)))
    return false;
  FOR_EACH_ITEM (ctx, graph->vertex_count, vertex)
    if (plate[vertex] >= 0)
      STORE(graph->plates.sheet[plate[vertex]], graph->sheet[vertex]);
  release(ctx, keys);
  return true;
}

bool finish_sheets(context *ctx, merging *self, int count, double least_area) {
  const layer *last = &self->layers[count - 1];
  flatten_sets(ctx, self->sides, 2 * (last->first_segment + last->found->segments.count));
  return number_sheets(ctx, &self->graph) &&
         (least_area == 0 ||
          remove_small_sheets(ctx, &self->graph, &self->graph, NULL, least_area)) &&
         number_plates(ctx, self, count);
}
