/* Boundary first flattening (Sawhney and Crane, 2017). The logarithm s of the conformal scale is 0
 * on the border and solves L s = -curvature inside. What flows out at a border vertex adds to its
 * turning; the border is then drawn with those angles and nearly its own lengths. */
#include "Parameterization/flatten.h"

static double flat_turning(const triangle_mesh *filled, const double *weight, const uv_pair *scale,
                           int32_t edge) {
  double turning = turning_at(filled, edge);
  EACH_CORNER (leaving, filled, filled->vertex[edge]) {
    turning -= weight[leaving] * scale[filled->vertex[next_corner(leaving)]].u;
  }
  return turning;
}

/* Each edge's direction is in its start's place. Changes the lengths least so that the loop closes.
 */
static void close_loop(const layout *self, const border_loop *loop) {
  double uu = 0, uv = 0, vv = 0;
  uv_pair gap = {0, 0}, at = {0, 0}, mean = {0, 0};
  for (int32_t i = 0; i < loop->count; i++) {
    const uv_pair t = *place_of(self, loop, i);
    const double length = arc_of(self, loop, i) / loop->length;
    uu += length * t.u * t.u;
    uv += length * t.u * t.v;
    vv += length * t.v * t.v;
    gap = (uv_pair){gap.u + length * t.u, gap.v + length * t.v};
  }
  const double determinant = greater(uu * vv - uv * uv, 1e-14);
  const uv_pair pull = {(vv * gap.u - uv * gap.v) / determinant,
                        (uu * gap.v - uv * gap.u) / determinant};
  for (int32_t i = 0; i < loop->count; i++) {
    const uv_pair t = *place_of(self, loop, i);
    const double length = arc_of(self, loop, i) / loop->length * (1 - t.u * pull.u - t.v * pull.v);
    *place_of(self, loop, i) = at;
    mean = (uv_pair){mean.u + at.u / loop->count, mean.v + at.v / loop->count};
    at = (uv_pair){at.u + length * t.u, at.v + length * t.v};
  }
  for (int32_t i = 0; i < loop->count; i++) {
    place_of(self, loop, i)->u -= mean.u;
    place_of(self, loop, i)->v -= mean.v;
  }
}

static bool is_hopeless(const layout *self, const border_loop *loop) {
  for (int32_t i = 0; i < loop->count; i++)
    if (self->concession[loop->edges[i] / 3] < HOPELESS)
      return !(loop->length > 0);
  return true;
}

bool place_freely(context *ctx, layout *self, filled_surface *filled) {
  const triangle_mesh *mesh = &filled->mesh;
  double *weight = weigh_edges(ctx, filled, ARETE_WEIGHTS_COTANGENT);
  uv_pair *scale = NEW(ctx, uv_pair, mesh->vertex_count);
  if (!weight || !scale)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    scale[vertex] =
        (uv_pair){is_settled_at(self, vertex) ? 0 : angle_sum_at(mesh, vertex) - 2 * PI, 0};
  for (int32_t c = 0; c < self->atlas.chart_count; c++) {
    const border_loop *loop = &self->atlas.loops[self->atlas.charts[c].outer];
    for (int32_t i = 0; i < loop->count; i++)
      scale[mesh->vertex[loop->edges[i]]].u = 0;
  }
  laplace_system system;
  if (!assemble_laplace(ctx, self, mesh, weight, true, scale, &system) ||
      !solve_laplace(ctx, &system, self->options, mesh->vertex_count, scale,
                     &self->outline_convergence))
    return false;
  for (int32_t c = 0; c < self->atlas.chart_count; c++) {
    const border_loop *loop = &self->atlas.loops[self->atlas.charts[c].outer];
    if (self->atlas.charts[c].settled)
      continue;
    double heading = 0;
    for (int32_t i = 0; i < loop->count; i++) {
      heading += flat_turning(mesh, weight, scale, loop->edges[i]);
      *place_of(self, loop, i) = (uv_pair){cos(heading), sin(heading)};
    }
    (is_hopeless(self, loop) ? place_on_circle : close_loop)(self, loop);
  }
  RELEASE(ctx, weight, scale);
  return true;
}
