/* Points of the texture's plane. As complex numbers they are also turns. */
#ifndef ARETE_PLANE_H
#define ARETE_PLANE_H

#include "Core/context.h"

typedef struct uv_pair {
  double u, v;
} uv_pair;

static inline uv_pair add2(uv_pair a, uv_pair b) { return (uv_pair){a.u + b.u, a.v + b.v}; }
static inline uv_pair sub2(uv_pair a, uv_pair b) { return (uv_pair){a.u - b.u, a.v - b.v}; }
static inline uv_pair scale2(double s, uv_pair a) { return (uv_pair){s * a.u, s * a.v}; }
static inline uv_pair add_scaled2(uv_pair a, double s, uv_pair b) { return add2(a, scale2(s, b)); }
static inline double dot2(uv_pair a, uv_pair b) { return a.u * b.u + a.v * b.v; }
static inline double cross2(uv_pair a, uv_pair b) { return a.u * b.v - a.v * b.u; }
static inline double length2(uv_pair a) { return sqrt(dot2(a, a)); }
static inline uv_pair left_of(uv_pair a) { return (uv_pair){-a.v, a.u}; }
static inline uv_pair lower_of(uv_pair a, uv_pair b) {
  return (uv_pair){lesser(a.u, b.u), lesser(a.v, b.v)};
}
static inline uv_pair upper_of(uv_pair a, uv_pair b) {
  return (uv_pair){greater(a.u, b.u), greater(a.v, b.v)};
}

/* (1, 0) for the zero vector. */
static inline uv_pair unit2(uv_pair a) {
  const double length = length2(a);
  return length > 0 ? scale2(1 / length, a) : (uv_pair){1, 0};
}
static inline uv_pair turn_of(double angle) { return (uv_pair){cos(angle), sin(angle)}; }
static inline uv_pair turn2(uv_pair turn, uv_pair a) {
  return (uv_pair){turn.u * a.u - turn.v * a.v, turn.u * a.v + turn.v * a.u};
}
/* Not normalized. */
static inline uv_pair turn_between(uv_pair from, uv_pair to) {
  return (uv_pair){dot2(from, to), cross2(from, to)};
}

/* A turn, which may also scale, and then a shift. */
typedef struct plane_motion {
  uv_pair turn, shift;
} plane_motion;

static inline uv_pair move2(plane_motion motion, uv_pair a) {
  return add2(turn2(motion.turn, a), motion.shift);
}

#endif
