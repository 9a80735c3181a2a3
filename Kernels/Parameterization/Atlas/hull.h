/* Convex hulls in the plane, and the boxes around them. */
#ifndef ARETE_HULL_H
#define ARETE_HULL_H

#include "Parameterization/Atlas/plane.h"

typedef struct hull {
  uv_pair *corners; /* counter-clockwise */
  int32_t count;
  double area;
  uv_pair box_turn; /* lays the smallest box on its long side */
  double length;    /* of that box */
} hull;

/* Sorts the points. */
bool find_hull(context *ctx, uv_pair *points, int32_t count, hull *self);
/* Returns the size of the turned hull's box. */
uv_pair bound_hull(const hull *self, uv_pair turn, uv_pair *lower);
/* The turn with which it fits the smallest square. */
uv_pair turn_into_square(const hull *self);

#endif
