/* The one wide type. `real` holds LANES numbers of type `scalar`: float, or double where
 * WIDE_DOUBLE is defined. With VECTOR_BYTES 0 it is a plain number, so the mathematics written
 * over it is also the Serial backend. Comparisons give a `lane_mask`; combine masks with & and |.
 */
#ifndef ARETE_WIDE_H
#define ARETE_WIDE_H

#include "Core/Simd/isa.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 0
#endif

#ifdef WIDE_DOUBLE
typedef double scalar;
typedef int64_t scalar_bits;
#define LANES (VECTOR_BYTES ? VECTOR_BYTES / 8 : 1)
#else
typedef float scalar;
typedef int32_t scalar_bits;
#define LANES (VECTOR_BYTES ? VECTOR_BYTES / 4 : 1)
#endif

#define INLINE SHARED __attribute__((always_inline))
#if defined(__CUDA_ARCH__)
#define UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

#if VECTOR_BYTES
typedef scalar real __attribute__((vector_size(VECTOR_BYTES)));
typedef scalar_bits lane_mask __attribute__((vector_size(VECTOR_BYTES)));
#define LANE(value, index) ((value)[index])
INLINE real choose(lane_mask condition, real yes, real no) {
  return (real)(((lane_mask)yes & condition) | ((lane_mask)no & ~condition));
}
INLINE real splat(scalar value) { return value - (real){0}; }

INLINE real load(const scalar *source) {
  real value;
  memcpy(&value, source, sizeof value);
  return value;
}

INLINE void store(scalar *target, real value) { memcpy(target, &value, sizeof value); }
INLINE real real_abs(real a) { return (real)((lane_mask)a & ~(lane_mask)splat(-0.0F)); }
INLINE int count_lanes(unsigned bits) { return __builtin_popcount(bits); }
INLINE int lowest_lane(unsigned bits) { return __builtin_ctz(bits); }
#else
typedef scalar real;
typedef int lane_mask;
#define LANE(value, index) ((&(value))[index])
INLINE real choose(lane_mask condition, real yes, real no) { return condition ? yes : no; }
INLINE real splat(scalar value) { return value; }
INLINE real load(const scalar *source) { return *source; }
INLINE void store(scalar *target, real value) { *target = value; }
INLINE real real_abs(real a) { return a > -a ? a : -a; }
/* With one lane these need no builtin, which the device lacks. */
INLINE int count_lanes(unsigned bits) { return (int)bits; }
INLINE int lowest_lane(unsigned bits) { return (int)bits - 1; }
#endif

#if defined(__x86_64__) && VECTOR_BYTES && !defined(WIDE_DOUBLE)
#include <immintrin.h>
#if VECTOR_BYTES == 64
#define FLOAT_INTRINSIC(name) _mm512_##name##_ps
#elif VECTOR_BYTES == 32
#define FLOAT_INTRINSIC(name) _mm256_##name##_ps
#else
#define FLOAT_INTRINSIC(name) _mm_##name##_ps
#endif
#endif

/* Coefficients are kept in float for either precision. */
INLINE real load_floats(const float *source) {
#if defined(WIDE_DOUBLE) && VECTOR_BYTES
  float narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
  memcpy(&narrow, source, sizeof narrow);
  return __builtin_convertvector(narrow, real);
#elif defined(WIDE_DOUBLE)
  return *source;
#else
  return load(source);
#endif
}

#ifdef FLOAT_INTRINSIC
INLINE real real_min(real a, real b) { return FLOAT_INTRINSIC(min)(a, b); }
INLINE real real_max(real a, real b) { return FLOAT_INTRINSIC(max)(a, b); }
INLINE real real_sqrt(real a) { return FLOAT_INTRINSIC(sqrt)(a); }
#else
INLINE real real_min(real a, real b) { return choose(a < b, a, b); }
INLINE real real_max(real a, real b) { return choose(a > b, a, b); }
INLINE real real_sqrt(real a) {
  for (int lane = 0; lane < LANES; lane++)
    LANE(a, lane) =
        sizeof(scalar) == sizeof(float) ? sqrtf((float)LANE(a, lane)) : (scalar)sqrt(LANE(a, lane));
  return a;
}
#endif

/* Bit l is set where a >= b in lane l. */
INLINE unsigned lanes_at_least(real a, real b) {
#if defined(FLOAT_INTRINSIC) && VECTOR_BYTES == 64
  return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
#elif defined(FLOAT_INTRINSIC)
  return (unsigned)FLOAT_INTRINSIC(movemask)((real)(a >= b));
#else
  unsigned bits = 0;
  for (int lane = 0; lane < LANES; lane++)
    bits |= (unsigned)(LANE(a, lane) >= LANE(b, lane)) << lane;
  return bits;
#endif
}

/* Bit l is set where the condition holds in lane l. */
INLINE unsigned lanes_where(lane_mask condition) {
#if defined(FLOAT_INTRINSIC) && VECTOR_BYTES == 64
  return _mm512_movepi32_mask((__m512i)condition);
#elif defined(FLOAT_INTRINSIC)
  return (unsigned)FLOAT_INTRINSIC(movemask)((real)condition);
#else
  unsigned bits = 0;
  for (int lane = 0; lane < LANES; lane++)
    bits |= (unsigned)(LANE(condition, lane) != 0) << lane;
  return bits;
#endif
}

INLINE lane_mask load_bits(const scalar_bits *source) {
  lane_mask value;
  memcpy(&value, source, sizeof value);
  return value;
}

/* The bits of the lanes that hold one of `remaining` items. */
INLINE unsigned first_lanes(int64_t remaining) {
  return (1U << (remaining < LANES ? remaining : LANES)) - 1;
}

#endif
