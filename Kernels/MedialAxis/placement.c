/* Moves a skeleton from the corners of voxels to the middle of the shape. */
#include "Core/spans.h"
#include "MedialAxis/mask.h"

enum { SMOOTHING_PASSES = 6, LONGEST_EXTENSION = 8 };
/* In units. What is shorter is a trace of the voxels, whatever its radius. */
static const double shortest_spur = 2;

/* The place of the sample at or below a position, and that sample's position; -1 near the box's
 * border. */
static int64_t place_below(const sample_mask *mask, vec3 position, int margin, vec3 *sample) {
  const vec3 index = frame_to_index(&mask->frame, position);
  int64_t at[3], place = 0;
  for (int axis = 0; axis < 3; axis++) {
    at[axis] = (int64_t)(index.at[axis] - (double)mask->corner[axis] + 1) - 1;
    if (axis > 0 && (at[axis] < margin || at[axis] + 1 + margin >= mask->size[axis]))
      return -1;
    place += at[axis] * mask->stride[axis];
    at[axis] += mask->corner[axis];
    sample->at[axis] = (double)at[axis] * mask->frame.spacing.at[axis];
  }
  if (mask->sparse)
    return place_of_sample(mask, at);
  return place > margin && place + 1 + margin + (1 + margin) * (mask->stride[1] + mask->stride[2]) <
                               mask->places
             ? place
             : -1;
}

/* A flat face of voxels lies half a spacing before the samples outside. Where the boundary is
 * oblique, the nearest of them lies closer to it. */
double radius_at(const sample_mask *mask, vec3 position) {
  vec3 low;
  const int64_t first = place_below(mask, position, 0, &low);
  double least = INFINITY;
  reach best = {{0, 0, 0}};
  for (int corner = 0; corner < 8 && first >= 0; corner++) {
    const int32_t rank = index_find(&mask->index, corner_place(mask, first, corner));
    if (rank < 0)
      continue;
    const reach way = mask->nearest[rank];
    const vec3 to = sub3(add3(low, index_to_frame(&mask->frame, make3(way.at[0] + (corner & 1),
                                                                      way.at[1] + (corner >> 1 & 1),
                                                                      way.at[2] + (corner >> 2)))),
                         position);
    if (dot3(to, to) < least) {
      least = dot3(to, to);
      best = way;
    }
  }
  if (isinf(least))
    return 0;
  const double spacing = mask->frame.spacing.at[largest_axis(reach_in_frame(mask, best))];
  const bool flat = (best.at[0] != 0) + (best.at[1] != 0) + (best.at[2] != 0) == 1;
  return greater(sqrt(least) - (flat ? 0.5 * spacing : 0.25), 0.25);
}

int64_t deepest_place_near(const sample_mask *mask, vec3 position) {
  vec3 low;
  const int64_t first = place_below(mask, position, 0, &low);
  int64_t best = -1;
  double deepest = 0;
  for (int corner = 0; corner < 8 && first >= 0; corner++) {
    const int64_t place = corner_place(mask, first, corner);
    const double depth = depth_at(mask, place);
    best = depth > deepest ? place : best;
    deepest = greater(deepest, depth);
  }
  return best;
}

/* The depths of the 4 x 4 x 4 samples around the 2 x 2 x 2 from a place on. */
static void read_depths(const sample_mask *mask, int64_t first, float depth[64]) {
  const vec3 h = mask->frame.spacing;
  const float step[3] = {(float)h.x, (float)h.y, (float)h.z};
  for (int row = 0; row < 16; row++) {
    const int64_t middle = place_near(mask, first, 0, row >> 1 & 1, row >> 3),
                  start = place_near(mask, middle, -1, (row & 3) - 1 - (row >> 1 & 1),
                                     (row >> 2) - 1 - (row >> 3));
    const reach *way = mask->nearest + index_rank(&mask->index, start);
    for (int i = 0; i < 4; i++) {
      const bool inside = index_has(&mask->index, start + i);
      const reach own = *(inside ? way : mask->nearest);
      const float x = step[0] * own.at[0], y = step[1] * own.at[1], z = step[2] * own.at[2];
      depth[4 * row + i] = (float)inside * (x * x + y * y + z * z);
      way += inside;
    }
  }
  for (int i = 0; i < 64; i++)
    depth[i] = sqrtf(depth[i]);
}

/* The mean of the deepest samples among the 4 x 4 x 4 around a corner of the voxels. */
static vec3 centre_near(const sample_mask *mask, vec3 position) {
  vec3 low;
  const int64_t first = place_below(mask, position, 1, &low);
  if (first < 0)
    return position;
  float depth[64], deepest = 0, x = 0, y = 0, z = 0, total = 0;
  read_depths(mask, first, depth);
#pragma omp simd reduction(max : deepest)
  for (int i = 0; i < 64; i++)
    deepest = depth[i] > deepest ? depth[i] : deepest;
  /* In a shape this thin, the next sample but one may belong to another branch. */
  const int thin = deepest < 1.5F;
#pragma omp simd reduction(+ : x, y, z, total)
  for (int i = 0; i < 64; i++) {
    const int u = (i & 3) - 1, v = (i >> 2 & 3) - 1, w = (i >> 4) - 1;
    const float height = depth[i] - deepest + 1;
    const float weight = ((height > 0) & !(thin & (u | v | w) >> 1)) ? height : 0;
    x += weight * (float)u;
    y += weight * (float)v;
    z += weight * (float)w;
    total += weight;
  }
  return total > 0 ? add3(low, index_to_frame(&mask->frame, scale3(1.0 / total, make3(x, y, z))))
                   : position;
}

static bool touches_inside(const sample_mask *mask, vec3 position) {
  vec3 low;
  const int64_t first = place_below(mask, position, 0, &low);
  for (int corner = 0; corner < 8 && first >= 0; corner++)
    if (index_has(&mask->index, corner_place(mask, first, corner)))
      return true;
  return false;
}

static void move_vertex(const sample_mask *mask, skeleton_vertex *vertex, vec3 position,
                        bool is_last) {
  if (touches_inside(mask, position))
    to_floats(vertex->position, position);
  if (is_last)
    vertex->radius = (float)greater(radius_at(mask, from_floats(vertex->position)), 0.25);
}

static bool is_curve_only(const skeleton *graph, int32_t vertex) {
  return graph->first_link[vertex] >= 0 && graph->sheet[vertex] < 0;
}

bool list_curve_vertices(context *ctx, const skeleton *graph, list *found) {
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, graph->vertex_count, span) {
    int64_t count = 0;
    FOR_IN_SPAN (graph->vertex_count, span, vertex)
      count += is_curve_only(graph, (int32_t)vertex);
    before[span] = count;
  }
  *found = (list){0};
  int32_t *vertices = APPEND(ctx, found, int32_t, totals_before(before, graph->vertex_count));
  if (!vertices)
    return false;
  FOR_EACH_SPAN (ctx, graph->vertex_count, span) {
    int64_t at = before[span];
    FOR_IN_SPAN (graph->vertex_count, span, vertex)
      if (is_curve_only(graph, (int32_t)vertex))
        vertices[at++] = (int32_t)vertex;
  }
  return true;
}

static bool centre_and_smooth(context *ctx, const sample_mask *mask, list found, skeleton *graph) {
  const int32_t *on_curves = found.items;
  vec3 *moved = NEW(ctx, vec3, found.count);
  for (int pass = 0; moved && pass <= SMOOTHING_PASSES; pass++) {
    PARALLEL_FOR(ctx)
    for (int64_t i = 0; i < found.count; i++) {
      const int32_t vertex = on_curves[i];
      moved[i] =
          pass == 0 ? centre_near(mask, position_of(graph, vertex)) : position_of(graph, vertex);
      if (pass > 0 && !is_free_end(graph, vertex)) {
        EACH_LINK (half, graph, vertex)
          moved[i] = add3(moved[i], position_of(graph, link_at(graph, half).to));
        moved[i] = scale3(1.0 / (degree_of(graph, vertex) + 1), moved[i]);
      }
    }
    PARALLEL_FOR(ctx)
    for (int64_t i = 0; i < found.count; i++)
      move_vertex(mask, &graph->vertices[on_curves[i]], moved[i], pass == SMOOTHING_PASSES);
  }
  release(ctx, moved);
  return !failed(ctx);
}

/* Cuts off the stretch whose balls lie nearly within a ball further in. */
static void trim_tip(skeleton *graph, int32_t tip) {
  const skeleton_vertex start = graph->vertices[tip];
  int32_t end = tip;
  double most = 0.25;
  for (int32_t half = graph->first_link[tip]; half >= 0 && continue_branch(graph, half) >= 0;
       half = continue_branch(graph, half)) {
    const int32_t vertex = link_at(graph, half).to;
    const double gain = graph->vertices[vertex].radius - start.radius -
                        0.3 * distance3(position_of(graph, vertex), from_floats(start.position));
    if (gain < -2)
      break;
    end = gain > most ? vertex : end;
    most = greater(gain, most);
  }
  while (tip != end) {
    const int32_t half = graph->first_link[tip];
    tip = link_at(graph, half).to;
    remove_link(graph, half);
  }
}

/* Thinning eats the last few samples of a branch. */
static void extend_tip(const sample_mask *mask, skeleton *graph, int32_t tip) {
  const double radius = graph->vertices[tip].radius;
  const vec3 start = position_of(graph, tip),
             heading = heading_at(graph, tip, greater(2 * radius, 5));
  for (int steps = 1; steps <= 2 * LONGEST_EXTENSION; steps++) {
    const vec3 position = add_scaled3(start, steps / 2.0, heading);
    if (!is_inside_at(mask, position) || radius_at(mask, position) < radius - 0.4)
      return;
    to_floats(graph->vertices[tip].position, position);
  }
}

bool finish_curves(context *ctx, const sample_mask *mask, double pruning, skeleton *graph) {
  list found;
  if (!prune_branches(ctx, graph, (branch_limit){shortest_spur, 1 + pruning, true}) ||
      !list_curve_vertices(ctx, graph, &found) || !centre_and_smooth(ctx, mask, found, graph))
    return false;
  const int32_t *on_curves = found.items;
  for (int64_t i = 0; i < found.count; i++)
    if (is_free_end(graph, on_curves[i]))
      trim_tip(graph, on_curves[i]);
  for (int64_t i = 0; i < found.count; i++)
    if (is_free_end(graph, on_curves[i]))
      extend_tip(mask, graph, on_curves[i]);
  release(ctx, found.items);
  return true;
}
