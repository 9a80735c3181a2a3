/* That of the circle through three places on a branch. A tube cannot bend within its radius, so
 * where that is known the places lie some radii apart, and each is a mean of points. */
#include "Tree/tree.h"

static const double radii_apart = 2.5;
enum { MOST_STEPS = 64 };

typedef struct polyline {
  const curve_graph *graph;
  const int32_t *node_of;
  const int64_t *points;
  int64_t count;
} polyline;

static const tree_node *node_on(const polyline *line, int64_t at) {
  return &line->graph->nodes[line->node_of[line->points[at]]];
}

/* Of at most MOST_STEPS points on either side, as an offset from the origin. */
static vec3 mean_around(const polyline *line, int64_t at, int64_t half, vec3 origin) {
  const int64_t stride = half / MOST_STEPS + 1, steps = half / stride;
  vec3 sum = make3(0, 0, 0);
  for (int64_t k = -steps; k <= steps; k++)
    sum = add3(sum, sub3(node_on(line, at + k * stride)->position, origin));
  return scale3(1 / (2 * (double)steps + 1), sum);
}

/* Near the ends of the branch, the three places move inwards. */
static double curvature_at(const polyline *line, int64_t at, double mean_step) {
  if (line->count < 3)
    return 0;
  const double wanted = radii_apart * node_on(line, at)->radius / mean_step;
  const int64_t steps = max64(
                    wanted > 1 ? (int64_t)lesser(wanted, (double)(line->count - 1) / 3) : 1, 1),
                half = steps / 2,
                middle = min64(max64(at, steps + half), line->count - 1 - steps - half);
  const vec3 origin = node_on(line, middle)->position,
             centre = mean_around(line, middle, half, origin),
             a = sub3(mean_around(line, middle - steps, half, origin), centre),
             b = sub3(mean_around(line, middle + steps, half, origin), centre);
  const double across = distance3(a, b);
  return across > 0 ? 2 * length3(cross3(unit3(a), unit3(b))) / across : 0;
}

/* A fork has the value of the branch that ends in it, and the root that of the first. */
bool measure_curvature(context *ctx, const curve_graph *self, const int32_t *node_of,
                       arete_tree_result *result) {
  const int64_t *offsets = result->line_offsets;
  if (!(result->curvature = NEW(ctx, double, result->point_count)))
    return false;
  FOR_EACH_ITEM (ctx, offsets[result->line_count], at) {
    const int line = range_holding(offsets, (int)result->line_count, at);
    const polyline own = {self, node_of, result->line_points + offsets[line],
                          offsets[line + 1] - offsets[line]};
    const double length =
        result->distance[own.points[own.count - 1]] - result->distance[own.points[0]];
    if (at > offsets[line] || line == 0)
      result->curvature[result->line_points[at]] =
          curvature_at(&own, at - offsets[line], length / (double)(own.count - 1));
  }
  return true;
}
