/* What every backend's verdict rests on: a box along one axis, in double, and a pair of boxes. */
#ifndef ARETE_INTERVALS_H
#define ARETE_INTERVALS_H

#include "Core/Simd/isa.h"

#include <stdbool.h>

typedef struct id_pair {
  int32_t first, second;
} id_pair;

SHARED double lower_around(double centre, double reach, double margin) {
  return centre - reach - margin;
}
SHARED double upper_around(double centre, double reach, double margin) {
  return centre + reach + margin;
}

/* A sphere's box allows for the rounding of the distance that tests it. */
SHARED double reach_of_sphere(double radius, double padding) {
  return (radius + padding) + (radius + padding) * 0x1p-48;
}

SHARED bool intervals_meet(double a_lower, double a_upper, double b_lower, double b_upper,
                           bool touching) {
  return touching ? (a_lower <= b_upper) & (b_lower <= a_upper)
                  : (a_lower < b_upper) & (b_lower < a_upper);
}

#endif
