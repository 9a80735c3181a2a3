/* Moves numbers between the lanes of wide values. */
#ifndef ARETE_WIDE_LANES_H
#define ARETE_WIDE_LANES_H

#include "Core/Simd/wide.h"

#if VECTOR_BYTES
INLINE lane_mask lane_numbers(void) {
  lane_mask numbers = {0};
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    numbers[lane] = lane;
  return numbers;
}

/* From the lanes of a, then those of b. */
INLINE real pick_lanes(real a, real b, lane_mask places) {
#ifdef __clang__
  real picked = a;
  for (int lane = 0; lane < LANES; lane++)
    picked[lane] = places[lane] < LANES ? a[places[lane]] : b[places[lane] - LANES];
  return picked;
#else
  return __builtin_shuffle(a, b, places);
#endif
}
#else
INLINE lane_mask lane_numbers(void) { return 0; }
#endif

#endif
