/* Sizes the charts by their area, and nests their outlines. */
#include "Parameterization/Atlas/contacts.h"
#include "Parameterization/Atlas/nesting.h"
#include "Parameterization/Atlas/patch.h"
#include "Parameterization/layout.h"

enum { LONGEST_RUN = 48 };
/* Of the root of the whole area: a fifth of a texel of 1024. */
static const double outline_tolerance = 2.5e-4;

typedef struct chart_sizes {
  groups triangles, loops;
  double *scale; /* of each chart's places, to the surface's units */
} chart_sizes;

static uv_pair corner_of_loop(const layout *self, const border_loop *loop, int32_t i) {
  return self->place[self->surface.mesh.vertex[loop->edges[i % loop->count]]];
}

static bool is_straight(const layout *self, const border_loop *loop, int32_t first, int32_t last,
                        double tolerance) {
  const uv_pair a = corner_of_loop(self, loop, first),
                along = sub2(corner_of_loop(self, loop, last), a);
  const double length = length2(along);
  for (int32_t i = first + 1; i < last; i++) {
    const uv_pair p = turn_between(along, sub2(corner_of_loop(self, loop, i), a));
    if (!(fabs(p.v) < tolerance * length && p.u >= 0 && p.u <= length * length))
      return false;
  }
  return true;
}

static void trace_loop(const layout *self, const border_loop *loop, double scale,
                       silhouette *shape) {
  for (int32_t first = 0, last = 0; first < loop->count; first = last) {
    last = first + 1;
    while (last < min64(loop->count, first + LONGEST_RUN) &&
           is_straight(self, loop, first, last + 1, shape->tolerance / scale))
      last++;
    const segment2 edge = {scale2(scale, corner_of_loop(self, loop, first)),
                           scale2(scale, corner_of_loop(self, loop, last))};
    shape->border[shape->count++] = edge;
    shape->perimeter += length2(sub2(edge.to, edge.from));
  }
}

static void trace_chart(context *ctx, const layout *self, const chart_sizes *sizes, int32_t c,
                        silhouette *shape) {
  const triangle_mesh *mesh = &self->surface.mesh;
  const int32_t *first = sizes->loops.items + sizes->loops.start[c],
                *end = sizes->loops.items + sizes->loops.start[c + 1];
  double area = 0, mapped = 0;
  int32_t edges = 0, count = 0;
  for (int32_t at = sizes->triangles.start[c]; at < sizes->triangles.start[c + 1]; at++)
    area += rest_shape_of(mesh, sizes->triangles.items[at], self->least_height).area;
  for (const int32_t *loop = first; loop < end; loop++) {
    const border_loop *own = &self->atlas.loops[*loop];
    mapped += enclosed_area(mesh, self->place, own->edges, own->count);
    edges += own->count;
  }
  const bool is_pinned =
      self->is_pinned && self->is_pinned[sizes->triangles.items[sizes->triangles.start[c]]];
  sizes->scale[c] = sqrt(area / greater(mapped, 1e-280));
  const double scale = is_pinned ? 1 : sizes->scale[c];
  *shape = (silhouette){NEW(ctx, segment2, edges), .area = area,
                        .tolerance = outline_tolerance * (is_pinned ? 1 : sqrt(self->area)),
                        .is_pinned = is_pinned};
  uv_pair *points = NEW(ctx, uv_pair, edges);
  if (failed(ctx))
    return;
  for (const int32_t *loop = first; loop < end; loop++) {
    const border_loop *own = &self->atlas.loops[*loop];
    trace_loop(self, own, scale, shape);
    for (int32_t i = 0; i < own->count; i++)
      points[count++] = scale2(scale, corner_of_loop(self, own, i));
  }
  find_hull(ctx, points, count, &shape->hull);
  release(ctx, points);
}

bool group_loops(context *ctx, const atlas *charts, groups *result) {
  int32_t *keys = NEW(ctx, int32_t, charts->loop_count);
  for (int32_t loop = 0; keys && loop < charts->loop_count; loop++)
    keys[loop] = charts->loops[loop].chart;
  const bool grouped =
      keys && group_by_key(ctx, keys, charts->loop_count, charts->chart_count, result);
  release(ctx, keys);
  return grouped;
}

static bool group_charts(context *ctx, const layout *self, chart_sizes *sizes) {
  const triangle_mesh *mesh = &self->surface.mesh;
  int32_t *keys = NEW(ctx, int32_t, mesh->triangle_count);
  *sizes = (chart_sizes){.scale = NEW(ctx, double, self->atlas.chart_count)};
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, mesh->triangle_count, t)
    keys[t] = chart_of_triangle(&self->atlas, mesh, t);
  group_by_key(ctx, keys, mesh->triangle_count, self->atlas.chart_count, &sizes->triangles);
  release(ctx, keys);
  return !failed(ctx) && group_loops(ctx, &self->atlas, &sizes->loops);
}

static float to_texture(double coordinate, bool is_pinned) {
  return (float)(is_pinned ? coordinate : lesser(greater(coordinate, 0), 1));
}

bool pack_closely(context *ctx, layout *self) {
  const int32_t count = self->atlas.chart_count, vertices = self->surface.mesh.vertex_count;
  silhouette *shapes = NEW(ctx, silhouette, count);
  plane_motion *motions = NEW(ctx, plane_motion, count);
  chart_sizes sizes;
  release(ctx, self->uv);
  self->uv = NEW_ZEROED(ctx, float, 2 * (int64_t)vertices);
  if (!group_charts(ctx, self, &sizes))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t c = 0; c < count; c++)
    trace_chart(ctx, self, &sizes, c, &shapes[c]);
  double zoom = INFINITY;
  for (int32_t c = 0; c < count && !failed(ctx); c++)
    zoom = shapes[c].is_pinned ? lesser(zoom, 1 / sizes.scale[c]) : zoom;
  self->padding = lesser(self->options->chart_padding, 0.4 / sqrt(count));
  if (failed(ctx) || !nest(ctx, shapes, count, self->padding, zoom, motions))
    return false;
  FOR_EACH_ITEM (ctx, vertices, vertex) {
    const int32_t c = self->atlas.chart_of_vertex[vertex];
    if (c < 0)
      continue;
    const bool is_pinned = shapes[c].is_pinned;
    const uv_pair p =
        move2(motions[c], scale2(is_pinned ? 1 : sizes.scale[c], self->place[vertex]));
    self->uv[2 * vertex] = to_texture(p.u, is_pinned);
    self->uv[2 * vertex + 1] = to_texture(p.v, is_pinned);
  }
  for (int32_t c = 0; c < count; c++)
    RELEASE(ctx, shapes[c].border, shapes[c].hull.corners);
  release_groups(ctx, &sizes.triangles);
  release_groups(ctx, &sizes.loops);
  RELEASE(ctx, shapes, motions, sizes.scale);
  return true;
}
