/* A box along one axis, in double: what every backend's verdict rests on. */
#ifndef ARETE_INTERVALS_H
#define ARETE_INTERVALS_H

#include "Core/Simd/isa.h"

#include <stdbool.h>

SHARED double lower_around(double centre, double reach, double margin) {
  return centre - reach - margin;
}
SHARED double upper_around(double centre, double reach, double margin) {
  return centre + reach + margin;
}

SHARED bool intervals_meet(double a_lower, double a_upper, double b_lower, double b_upper,
                           bool touching) {
  return touching ? (a_lower <= b_upper) & (b_lower <= a_upper)
                  : (a_lower < b_upper) & (b_lower < a_upper);
}

#endif
