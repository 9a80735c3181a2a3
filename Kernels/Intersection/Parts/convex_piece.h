/* A convex piece of a triangle, and its cuts by planes. */
#ifndef ARETE_CONVEX_PIECE_H
#define ARETE_CONVEX_PIECE_H

#include "Core/context.h"
#include "Core/vec3.h"

/* A cut adds a corner at most, so a piece with half as many has room for seven. */
enum { MOST_PIECE_CORNERS = 16 };

typedef struct convex_piece {
  int count; /* 0 if nothing is left */
  vec3 corner[MOST_PIECE_CORNERS];
} convex_piece;

typedef struct plane {
  vec3 point, normal;
} plane;

static inline double height_above(const plane *self, vec3 point) {
  return dot3(self->normal, sub3(point, self->point));
}

static inline bool parts_corners(const convex_piece *piece, const plane *knife, double margin) {
  bool below = false, above = false;
  for (int k = 0; k < piece->count; k++) {
    below |= height_above(knife, piece->corner[k]) < -margin;
    above |= height_above(knife, piece->corner[k]) > margin;
  }
  return below && above;
}

static inline void add_corner(convex_piece *self, vec3 corner) {
  if (self && self->count < MOST_PIECE_CORNERS)
    self->corner[self->count++] = corner;
}

/* Keeps what lies below that height. The rest goes into `above`, which is optional. */
static inline void cut_piece(convex_piece *self, const plane *knife, double level,
                             convex_piece *above) {
  double height[MOST_PIECE_CORNERS], lowest = INFINITY, highest = -INFINITY;
  vec3 corner[MOST_PIECE_CORNERS];
  const int count = self->count;
  for (int k = 0; k < count; k++) {
    height[k] = height_above(knife, corner[k] = self->corner[k]) - level;
    lowest = lesser(lowest, height[k]);
    highest = greater(highest, height[k]);
  }
  if (above)
    above->count = 0;
  if (highest <= 0)
    return;
  self->count = 0;
  for (int k = 0; k < count; k++) {
    const int next = k + 1 < count ? k + 1 : 0;
    if (height[k] <= 0 && lowest < 0)
      add_corner(self, corner[k]);
    if (height[k] >= 0)
      add_corner(above, corner[k]);
    if ((height[k] < 0 && height[next] > 0) || (height[k] > 0 && height[next] < 0)) {
      const vec3 between = add_scaled3(corner[k], height[k] / (height[k] - height[next]),
                                       sub3(corner[next], corner[k]));
      add_corner(self, between);
      add_corner(above, between);
    }
  }
}

/* Along a diagonal. */
static inline void halve_corners(convex_piece *self, convex_piece *rest) {
  rest->count = 0;
  for (int k = self->count / 2; k <= self->count; k++)
    add_corner(rest, self->corner[k % self->count]);
  self->count = self->count / 2 + 1;
}

static inline vec3 middle_of(const convex_piece *self) {
  vec3 sum = make3(0, 0, 0);
  for (int k = 1; k < self->count; k++)
    sum = add3(sum, sub3(self->corner[k], self->corner[0]));
  return add_scaled3(self->corner[0], 1.0 / self->count, sum);
}

static inline vec3 farthest_corner(const convex_piece *self, vec3 point) {
  vec3 best = point;
  double most = 0;
  for (int k = 0; k < self->count; k++) {
    const vec3 offset = sub3(self->corner[k], point);
    best = dot3(offset, offset) > most ? self->corner[k] : best;
    most = greater(most, dot3(offset, offset));
  }
  return best;
}

#endif
