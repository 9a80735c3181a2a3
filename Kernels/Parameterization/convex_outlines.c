#include "Parameterization/flatten.h"

/* The length from a loop's start to each of its vertices, twice around. */
static void walk_twice(const layout *self, const border_loop *loop, double *walked) {
  walked[0] = 0;
  for (int32_t i = 0; i < 2 * loop->count; i++)
    walked[i + 1] = walked[i] + arc_of(self, loop, i);
}

void place_on_circle(const layout *self, const border_loop *loop) {
  double total = 0, walked = 0;
  for (int32_t i = 0; i < loop->count; i++)
    total += arc_of(self, loop, i);
  for (int32_t i = 0; i < loop->count; walked += arc_of(self, loop, i++)) {
    const double angle = 2 * PI * walked / total;
    *place_of(self, loop, i) = (uv_pair){cos(angle) / 2, sin(angle) / 2};
  }
}

static bool is_apart_from(const double *walked, int32_t count, int32_t i, const int32_t *corner,
                          int corners) {
  for (int k = 0; k < corners; k++) {
    const double share = fabs(walked[i] - walked[corner[k]]) / walked[count];
    if (share < 0.02 || share > 0.98)
      return false;
  }
  return true;
}

/* The loop's four sharpest vertices, if it has four that are corners. Always sets the sharpest. */
static bool find_own_corners(const layout *self, const border_loop *loop, const double *walked,
                             int32_t corner[4]) {
  for (int k = 0; k < 4; k++) {
    double sharpest = -INFINITY;
    for (int32_t i = 0; i < loop->count; i++) {
      const double turning = turning_at(&self->surface.mesh, loop->edges[i]);
      if (turning > sharpest + 1e-9 && is_apart_from(walked, loop->count, i, corner, k)) {
        sharpest = turning;
        corner[k] = i;
      }
    }
    if (sharpest < PI / 4)
      return false;
  }
  for (int k = 1; k < 4; k++)
    for (int j = k; j > 0 && corner[j - 1] > corner[j]; j--) {
      const int32_t moved = corner[j];
      corner[j] = corner[j - 1];
      corner[j - 1] = moved;
    }
  return true;
}

/* The vertices nearest to the quarters of the length, from the first corner on. */
static void quarter(const double *walked, int32_t count, int32_t corner[4]) {
  for (int k = 1; k < 4; k++) {
    const double goal = walked[corner[0]] + k * walked[count] / 4;
    int32_t i = corner[k - 1] + 1;
    while (i < corner[0] + count - (4 - k) && walked[i] + walked[i + 1] < 2 * goal)
      i++;
    corner[k] = i;
  }
}

/* The farthest vertex of the side that an inner edge joins this one to, or the next. */
static int32_t end_of_chord(const triangle_mesh *mesh, const border_loop *loop,
                            const int32_t *index_of, int32_t i, int32_t last) {
  int32_t end = i + 1;
  EACH_CORNER (edge, mesh, mesh->vertex[loop->edges[i % loop->count]]) {
    const int32_t index = index_of[mesh->vertex[next_corner(edge)]];
    const int32_t ahead = i + (index - i % loop->count + loop->count) % loop->count;
    end = index >= 0 && ahead <= last && ahead > end ? ahead : end;
  }
  return end;
}

/* What lies between an inner edge and the side that both its ends are on would have no area. So
 * that stretch of the side becomes a parabola, with its ends set in by a few roundings of a float.
 */
static void bow_side(const layout *self, const border_loop *loop, const int32_t *index_of,
                     const double *walked, int32_t first, int32_t last, double *inset) {
  for (int32_t i = first, end = 0; i < last; i = end) {
    end = end_of_chord(&self->surface.mesh, loop, index_of, i, last);
    double depth = 0;
    for (int32_t j = i + 1; j < end; j++) {
      const int concession = self->concession[loop->edges[j % loop->count] / 3];
      const double span = walked[end] - walked[i], height = 4e-7 * pow(8, concession);
      depth = greater(depth, height * span / (2 * (walked[j] - walked[j - 1])) * span /
                                 (2 * (walked[j + 1] - walked[j])));
      depth = lesser(depth, 0.05 * span / (walked[last] - walked[first]));
    }
    for (int32_t j = i; j <= end; j++) {
      const double t = (2 * walked[j] - walked[i] - walked[end]) / (walked[end] - walked[i]);
      inset[j] = greater(inset[j], depth * t * t);
    }
  }
}

static void place_side(const layout *self, const border_loop *loop, const double *walked,
                       const double *inset, int side, int32_t first, int32_t last) {
  static const uv_pair along[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  for (int32_t i = first; i <= last; i++) {
    /* A corner gets one of its coordinates from each of its sides. */
    const double t = i == first || i == last
                         ? 0
                         : (walked[i] - walked[first]) / (walked[last] - walked[first]) - 0.5;
    place_of(self, loop, i)->u += t * along[side].u + (0.5 - inset[i]) * along[side].v;
    place_of(self, loop, i)->v += t * along[side].v - (0.5 - inset[i]) * along[side].u;
  }
}

static bool place_one_square(context *ctx, const layout *self, const border_loop *loop,
                             int32_t *index_of) {
  const int32_t count = loop->count;
  if (count == 3) {
    for (int i = 0; i < 3; i++)
      *place_of(self, loop, i) = (uv_pair){(i == 1) - 0.5, (i == 2) - 0.5};
    return true;
  }
  double *walked = NEW(ctx, double, 4 * (int64_t)count + 2);
  if (!walked)
    return false;
  double *inset = walked + 2 * (int64_t)count + 1;
  int32_t corner[5] = {0};
  walk_twice(self, loop, walked);
  if (!find_own_corners(self, loop, walked, corner))
    quarter(walked, count, corner);
  corner[4] = corner[0] + count;
  for (int32_t i = 0; i < count; i++)
    index_of[self->surface.mesh.vertex[loop->edges[i]]] = i;
  for (int side = 0; side < 4; side++) {
    for (int32_t i = corner[side]; i <= corner[side + 1]; i++)
      inset[i] = 0;
    bow_side(self, loop, index_of, walked, corner[side], corner[side + 1], inset);
    place_side(self, loop, walked, inset, side, corner[side], corner[side + 1]);
  }
  release(ctx, walked);
  return true;
}

bool place_on_squares(context *ctx, const layout *self) {
  int32_t *index_of = NEW_UNSET(ctx, int32_t, self->surface.mesh.vertex_count);
  for (int32_t c = 0; index_of && c < self->atlas.chart_count && !failed(ctx); c++)
    if (!self->atlas.charts[c].settled)
      place_one_square(ctx, self, &self->atlas.loops[self->atlas.charts[c].outer], index_of);
  release(ctx, index_of);
  return !failed(ctx);
}
