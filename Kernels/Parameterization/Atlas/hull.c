#include "Parameterization/Atlas/hull.h"
#include "Core/memory.h"
#include "Core/vec3.h"

#include <stdlib.h>

enum { MOST_SIDES_TO_TRY = 48, SQUARE_TURNS = 90 };

static int from_left_to_right(const void *first, const void *second) {
  const uv_pair *a = first, *b = second;
  return a->u != b->u ? (a->u > b->u) - (a->u < b->u) : (a->v > b->v) - (a->v < b->v);
}

uv_pair bound_hull(const hull *self, uv_pair turn, uv_pair *lower) {
  uv_pair upper = {-INFINITY, -INFINITY};
  *lower = (uv_pair){INFINITY, INFINITY};
  for (int32_t i = 0; i < self->count; i++) {
    const uv_pair p = turn2(turn, self->corners[i]);
    *lower = lower_of(*lower, p);
    upper = upper_of(upper, p);
  }
  return sub2(upper, *lower);
}

static uv_pair side_of(const hull *self, int32_t i) {
  return sub2(self->corners[(i + 1) % self->count], self->corners[i]);
}

/* The smallest box has a side on the hull. Of each run of sides, the longest is tried. */
static void find_box(hull *self) {
  const int32_t run = self->count / MOST_SIDES_TO_TRY + 1;
  double least = INFINITY;
  for (int32_t first = 0; first < self->count; first += run) {
    uv_pair side = {0, 0}, lower;
    for (int32_t i = first; i < min64(first + run, self->count); i++)
      side = dot2(side_of(self, i), side_of(self, i)) > dot2(side, side) ? side_of(self, i) : side;
    const uv_pair turn = unit2((uv_pair){side.u, -side.v}), size = bound_hull(self, turn, &lower);
    if (size.u * size.v < least) {
      least = size.u * size.v;
      self->box_turn = size.u >= size.v ? turn : left_of(turn);
      self->length = greater(size.u, size.v);
    }
  }
}

/* Andrew's monotone chain. */
bool find_hull(context *ctx, uv_pair *points, int32_t count, hull *self) {
  uv_pair *chain = NEW(ctx, uv_pair, 2 * (int64_t)count);
  if (!chain)
    return false;
  qsort(points, (size_t)count, sizeof *points, from_left_to_right);
  int32_t size = 0;
  for (int half = 0; half < 2; half++) {
    const int32_t start = size;
    for (int32_t i = 0; i < count; i++) {
      const uv_pair p = points[half ? count - 1 - i : i];
      while (size >= start + 2 &&
             cross2(sub2(chain[size - 1], chain[size - 2]), sub2(p, chain[size - 2])) <= 0)
        size--;
      chain[size++] = p;
    }
    size--;
  }
  *self = (hull){chain, size, .box_turn = {1, 0}};
  for (int32_t i = 1; i + 1 < size; i++)
    self->area += cross2(sub2(chain[i], chain[0]), sub2(chain[i + 1], chain[0])) / 2;
  find_box(self);
  return true;
}

uv_pair turn_into_square(const hull *self) {
  uv_pair best = self->box_turn, lower;
  double least = self->length;
  for (int k = 1; k < SQUARE_TURNS; k++) {
    const uv_pair turn = turn2(self->box_turn, turn_of(k * PI / (2 * SQUARE_TURNS))),
                  size = bound_hull(self, turn, &lower);
    if (greater(size.u, size.v) < (1 - 1e-6) * least) {
      least = greater(size.u, size.v);
      best = turn;
    }
  }
  return best;
}
