/* The logarithm s of a conformal map's scale solves L s = curvature. Across an edge the map turns
 * by the flow of s along it (Ben-Chen, Gotsman and Bunin, 2008), which gives each triangle a turn.
 * Without curvature that unrolls the patch exactly. */
#include "Parameterization/Atlas/membrane.h"

/* Keeps s nearly constant around a hole, so that the curvature need not be in its right place. */
static const double weight_along_holes = 100;

static int64_t longest_loop(const patch *self) {
  int64_t longest = 0;
  double most = 0;
  for (int64_t loop = 0; self->loop_ends.count > 1 && loop < self->loop_ends.count; loop++) {
    double length = 0;
    for (int32_t i = loop_start(self, loop); i < loop_start(self, loop + 1); i++) {
      const int32_t edge = ((const int32_t *)self->border.items)[i];
      length += length2(rest_edge(&self->rest[edge / 3], edge % 3));
    }
    longest = length > most ? loop : longest;
    most = greater(most, length);
  }
  return longest;
}

/* The longest, unless another turns much more like an outer border. */
static int64_t outer_loop(const patch *self, double *turning) {
  int64_t outer = longest_loop(self);
  for (int64_t loop = 0; loop < self->loop_ends.count; loop++)
    turning[loop] = turning_of(self, loop);
  for (int64_t loop = 0; loop < self->loop_ends.count; loop++)
    outer = turning[loop] > turning[outer] + 2 * PI ? loop : outer;
  return outer;
}

uv_pair *find_conformal_scale(context *ctx, membrane *self) {
  const patch *own = self->patch;
  const triangle_mesh *mesh = &own->surface.mesh;
  uv_pair *scale = NEW(ctx, uv_pair, mesh->vertex_count);
  bool *held = NEW_ZEROED(ctx, bool, mesh->vertex_count);
  double *turning = NEW_ZEROED(ctx, double, own->loop_ends.count);
  if (failed(ctx))
    return NULL;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    scale[vertex] = (uv_pair){own->defect[vertex], 0};
  const int64_t outer = outer_loop(own, turning);
  for (int64_t loop = 0; loop < own->loop_ends.count; loop++) {
    const int32_t first = loop_start(own, loop), end = loop_start(own, loop + 1);
    for (int32_t i = first; i < end; i++) {
      const int32_t vertex = mesh->vertex[((const int32_t *)own->border.items)[i]];
      held[vertex] = loop == outer;
      scale[vertex].u = loop == outer ? 0 : (turning[loop] + 2 * PI) / (end - first);
    }
  }
  self->held = held;
  const bool solved = stiffen_membrane(ctx, self, NULL, weight_along_holes) &&
                      solve_membrane(ctx, self, 1e-4, scale);
  self->held = NULL;
  RELEASE(ctx, held, turning);
  return solved ? scale : NULL;
}

static uv_pair *find_turns(context *ctx, const patch *self, const uv_pair *scale) {
  const triangle_mesh *mesh = &self->surface.mesh;
  uv_pair *turn = NEW_ZEROED(ctx, uv_pair, mesh->triangle_count);
  int32_t *queue = NEW(ctx, int32_t, mesh->triangle_count), count = 1;
  if (!turn || !queue)
    return NULL;
  queue[0] = 0;
  turn[0] = (uv_pair){1, 0};
  for (int32_t done = 0; done < count; done++)
    for (int32_t edge = 3 * queue[done]; edge < 3 * queue[done] + 3; edge++) {
      const int32_t twin = mesh->twin[edge];
      if (twin < 0 || turn[twin / 3].u != 0 || turn[twin / 3].v != 0)
        continue;
      const double flow = (half_cotangent(self, edge) + half_cotangent(self, twin)) *
                          (scale[mesh->vertex[edge]].u - scale[mesh->vertex[twin]].u);
      const uv_pair hinge = turn_between(rest_edge(&self->rest[twin / 3], twin % 3),
                                         rest_edge(&self->rest[edge / 3], edge % 3));
      turn[twin / 3] = unit2(turn2(turn2(turn[edge / 3], hinge), turn_of(PI - flow)));
      queue[count++] = twin / 3;
    }
  release(ctx, queue);
  return turn;
}

bool unfold(context *ctx, membrane *self, const uv_pair *scale) {
  const patch *own = self->patch;
  const triangle_mesh *mesh = &own->surface.mesh;
  uv_pair *turn = find_turns(ctx, own, scale);
  if (!turn)
    return false;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex) {
    uv_pair load = {0, 0};
    EACH_CORNER (corner, mesh, vertex) {
      load = add2(load,
                  turn2(turn[corner / 3], weighted_gradient(&own->rest[corner / 3], corner % 3)));
    }
    own->place[vertex] = load;
  }
  release(ctx, turn);
  return stiffen_membrane(ctx, self, NULL, 0) && solve_membrane(ctx, self, 1e-6, own->place);
}
