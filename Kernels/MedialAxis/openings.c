#include "MedialAxis/openings.h"

/* In the opening's radii: how far its cap bends and forks the axis, and how far it may lie from it.
 */
static const double disturbed = 1.5, farthest = 4;
/* Of the radius of the shape behind it. A smaller hole is a flaw in the wall. */
static const double narrowest = 0.6;

/* The ratio of the axes at which a cut is so oblique that its tip passes for a plate. */
static const double oblong = 1.4;

/* An opening in the frame. */
typedef struct outlet {
  vec3 centre;
  double radius, mean_radius, extent;
  bool is_end;
} outlet;

static outlet outlet_of(const sample_mask *mask, const opening *given) {
  const frame *place = &mask->frame;
  outlet own = {index_to_frame(place, world_to_grid(&place->grid, given->centre)),
                given->radius / place->unit, sqrt(given->area / PI) / place->unit,
                given->extent / place->unit, false};
  /* One that lies within another body leads nowhere. */
  const vec3 across = scale3(2, unit3(given->normal));
  own.is_end = !is_inside_at(mask, add3(own.centre, across)) ||
               !is_inside_at(mask, sub3(own.centre, across));
  return own;
}

bool is_at_oblique_end(const sample_mask *mask, const list *openings, vec3 position) {
  const vec3 point = grid_to_world(&mask->frame.grid, frame_to_index(&mask->frame, position));
  for (int64_t i = 0; i < openings->count; i++) {
    const opening *own = (const opening *)openings->items + i;
    if (own->extent > oblong * own->radius && own->extent < farthest * own->radius &&
        distance3(point, own->centre) < own->extent)
      return true;
  }
  return false;
}

/* The cap's own samples may be outside. */
static bool sees(const sample_mask *mask, vec3 from, vec3 centre) {
  const vec3 way = unit3(sub3(centre, from));
  for (int step = 0; step < distance3(from, centre) - 2; step++)
    if (deepest_place_near(mask, add_scaled3(from, step, way)) < 0)
      return false;
  return true;
}

/* Vertices are numbered in scan order, and smoothing moves none by more than a few planes. */
static int32_t first_vertex_above(const skeleton *graph, int32_t count, double z) {
  int32_t low = 0;
  for (; count > 1; count -= count / 2)
    low += graph->vertices[low + count / 2].position[2] < z ? count / 2 : 0;
  return low;
}

typedef struct vertex_range {
  int32_t first, end;
} vertex_range;

static vertex_range vertices_near(const skeleton *graph, int32_t count, outlet own) {
  const double margin = farthest * own.mean_radius + 24;
  return (vertex_range){first_vertex_above(graph, count, own.centre.z - margin),
                        first_vertex_above(graph, count, own.centre.z + margin) + 1};
}

/* Or -1. */
static int32_t nearest_in_sight(const sample_mask *mask, const skeleton *graph, vertex_range range,
                                outlet own) {
  int32_t best = -1;
  double least = farthest * own.mean_radius + 4;
  for (int32_t vertex = range.first; vertex < range.end; vertex++) {
    const double distance = distance3(position_of(graph, vertex), own.centre);
    if (distance < least && is_in_use(graph, vertex) &&
        sees(mask, position_of(graph, vertex), own.centre)) {
      least = distance;
      best = vertex;
    }
  }
  return best;
}

static bool is_disturbed(const skeleton *graph, int32_t vertex, outlet own) {
  return distance3(position_of(graph, vertex), own.centre) <
         greater(disturbed * own.mean_radius, own.extent) + 1;
}

static void cut_back(skeleton *graph, int32_t tip, outlet own) {
  while (is_free_end(graph, tip) && is_disturbed(graph, tip, own)) {
    const int32_t half = graph->first_link[tip], next = link_at(graph, half).to;
    if (is_free_end(graph, next))
      break;
    remove_link(graph, half);
    tip = next;
  }
}

static void lead_out(context *ctx, skeleton *graph, int32_t from, outlet own, int32_t spare) {
  const vec3 start = position_of(graph, from), way = sub3(own.centre, start);
  const double radius = graph->vertices[from].radius;
  const int steps = (int)lesser(length3(way) + 1, VERTICES_AN_OPENING);
  for (int step = 1; step <= steps; step++, from = spare++) {
    const double share = (double)step / steps;
    to_floats(graph->vertices[spare].position, add_scaled3(start, share, way));
    graph->vertices[spare].radius = (float)(radius + share * (own.radius - radius));
    add_link(ctx, graph, from, spare);
  }
}

/* Of a short pipe one link is left, from which both ends may leave at the same vertex. */
static void remove_last_link(skeleton *graph, int32_t vertex, int32_t first_spare) {
  EACH_LINK (half, graph, vertex) {
    const int32_t other = link_at(graph, half).to;
    if (other < first_spare && is_free_end(graph, other) && degree_of(graph, vertex) > 2) {
      remove_link(graph, half);
      return;
    }
  }
}

bool run_to_openings(context *ctx, const sample_mask *mask, const list *openings, skeleton *graph) {
  const int32_t count = graph->vertex_count - VERTICES_AN_OPENING * (int32_t)openings->count;
  outlet *outlets = NEW(ctx, outlet, openings->count);
  int32_t *start = NEW(ctx, int32_t, openings->count);
  if (!outlets || !start)
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t i = 0; i < openings->count; i++) {
    const outlet own = outlets[i] = outlet_of(mask, (const opening *)openings->items + i);
    start[i] =
        own.is_end ? nearest_in_sight(mask, graph, vertices_near(graph, count, own), own) : -1;
    if (start[i] >= 0 && own.radius < narrowest * graph->vertices[start[i]].radius)
      start[i] = -1;
  }
  for (int32_t i = 0; i < openings->count && keep_going(ctx, 1); i++) {
    if (start[i] < 0)
      continue;
    const vertex_range range = vertices_near(graph, count, outlets[i]);
    for (int32_t vertex = range.first; vertex < range.end; vertex++)
      if (is_free_end(graph, vertex) && is_disturbed(graph, vertex, outlets[i]) &&
          sees(mask, position_of(graph, vertex), outlets[i].centre))
        cut_back(graph, vertex, outlets[i]);
  }
  for (int32_t i = 0; i < openings->count && keep_going(ctx, 1); i++) {
    const int32_t from = start[i] =
        start[i] < 0
            ? -1
            : nearest_in_sight(mask, graph, vertices_near(graph, count, outlets[i]), outlets[i]);
    if (from >= 0)
      lead_out(ctx, graph, from, outlets[i], count + VERTICES_AN_OPENING * i);
  }
  for (int32_t i = 0; i < openings->count && !failed(ctx); i++)
    if (start[i] >= 0)
      remove_last_link(graph, start[i], count);
  RELEASE(ctx, outlets, start);
  return !failed(ctx);
}
