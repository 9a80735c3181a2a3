/* Moves xy pairs between an array and the lanes of two wide values. Lane l takes the pair that
 * begins at array[width * index[l * stride]]. */
#ifndef ARETE_WIDE_PAIRS_H
#define ARETE_WIDE_PAIRS_H

#include "Core/Simd/wide_lanes.h"

#if defined(__x86_64__) && VECTOR_BYTES >= 32
#include <immintrin.h>
#endif

typedef scalar xy_pair
    __attribute__((vector_size(2 * sizeof(scalar)), aligned(sizeof(scalar)), may_alias));

#if VECTOR_BYTES

/* The lower or the upper half of the lanes of x and y, as pairs. */
INLINE real interleave(real x, real y, int half) {
  return pick_lanes(
      x, y, (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES + half * (scalar_bits)(LANES / 2));
}

/* LANES / 2 pairs side by side. */
INLINE real load_pairs(const scalar *array, int64_t width, const int32_t *index, int64_t stride) {
#if defined(WIDE_DOUBLE) && defined(__x86_64__) && VECTOR_BYTES >= 32
#define TWO_PAIRS(k) \
  _mm256_loadu2_m128d(array + width * index[((k) + 1) * stride], array + width * index[(k)*stride])
#if VECTOR_BYTES == 64
  return _mm512_insertf64x4(_mm512_castpd256_pd512(TWO_PAIRS(0)), TWO_PAIRS(2), 1);
#else
  return TWO_PAIRS(0);
#endif
#undef TWO_PAIRS
#elif defined(WIDE_DOUBLE)
  real pairs = {0};
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    pairs[lane] = array[width * index[lane / 2 * stride] + lane % 2];
  return pairs;
#else
  double pairs __attribute__((vector_size(VECTOR_BYTES))) = {0};
  UNROLL
  for (int lane = 0; lane < LANES / 2; lane++) {
    double both;
    memcpy(&both, array + width * index[lane * stride], sizeof both);
    pairs[lane] = both;
  }
  return (real)pairs;
#endif
}

INLINE void gather_pairs(const scalar *array, int64_t width, const int32_t *index, int64_t stride,
                         real xy[2]) {
  const real low = load_pairs(array, width, index, stride),
             high = load_pairs(array, width, index + LANES / 2 * stride, stride);
  xy[0] = pick_lanes(low, high, 2 * lane_numbers());
  xy[1] = pick_lanes(low, high, 2 * lane_numbers() + 1);
}

/* Adds the first `count` lanes to pairs that follow each other. */
INLINE void scatter_add_pairs(scalar *array, const int32_t *index, int64_t stride, int count,
                              const real xy[2]) {
  real pairs[2] = {interleave(xy[0], xy[1], 0), interleave(xy[0], xy[1], 1)};
  /* Keeps the compiler from turning the loads below into shuffles. */
  __asm__("" : "+m"(pairs));
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    if (lane < count)
      ((xy_pair *)array)[index[lane * stride]] += ((const xy_pair *)pairs)[lane];
}

#else

INLINE void gather_pairs(const scalar *array, int64_t width, const int32_t *index, int64_t stride,
                         real xy[2]) {
  (void)stride;
  memcpy(xy, array + width * *index, sizeof(xy_pair));
}

INLINE void scatter_add_pairs(scalar *array, const int32_t *index, int64_t stride, int count,
                              const real xy[2]) {
  (void)stride, (void)count;
  ((xy_pair *)array)[*index] += (xy_pair){xy[0], xy[1]};
}

#endif
#endif
