/* Distances to triangles, right to rounding however thin these are. */
#ifndef ARETE_CLOSEST_POINTS_H
#define ARETE_CLOSEST_POINTS_H

#include "Intersection/NarrowPhase/triangle_pair.h"

/* From the point to the closest one of the triangle, which need have no area. */
vec3 offset_to_triangle(vec3 point, const placed_triangle *t);

typedef struct closest_pair {
  double distance;
  vec3 point[2];
} closest_pair;

/* Both have an area. Where they prove farther apart than the limit, any two of their points. */
closest_pair closest_points(const placed_triangle *a, const placed_triangle *b, double limit);

#endif
