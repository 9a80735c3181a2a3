/* Signs of determinants, exact for all finite doubles. Floating point decides nearly all of them,
 * under Shewchuk's error bounds with a term added for underflow; integers decide the rest. */
#ifndef ARETE_PREDICATES_H
#define ARETE_PREDICATES_H

#include "Core/vec3.h"

/* 1 if a, b, c run counter-clockwise as seen from the positive end of the axis; 0 on a line. */
int orientation_along(int axis, const vec3 *a, const vec3 *b, const vec3 *c);

/* 1 if a, b, c run counter-clockwise as seen from d; 0 in a plane. */
int orientation(const vec3 *a, const vec3 *b, const vec3 *c, const vec3 *d);

/* How far from one point to the other the plane lies, to 1e-13 however flat the angle. They must be
 * on opposite sides of it. */
double fraction_at_plane(const vec3 plane[3], const vec3 *from, const vec3 *to);

#endif
