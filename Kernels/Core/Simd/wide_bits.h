/* The bits of wide floats. */
#ifndef ARETE_WIDE_BITS_H
#define ARETE_WIDE_BITS_H

#include "Core/Simd/wide.h"

INLINE real real_from_bits(lane_mask bits) {
  real value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

INLINE lane_mask bits_of_real(real value) {
  lane_mask bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

#if VECTOR_BYTES
INLINE lane_mask bits_shifted_up(lane_mask bits, int by) {
  typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
  return (lane_mask)((words)bits << by);
}
INLINE real real_from_integers(lane_mask numbers) { return __builtin_convertvector(numbers, real); }
#else
INLINE lane_mask bits_shifted_up(lane_mask bits, int by) {
  return (lane_mask)((uint32_t)bits << by);
}
INLINE real real_from_integers(lane_mask numbers) { return (real)numbers; }
#endif

#endif
