/* Moves xyz triples between an array and the lanes of three wide values, without the gather
 * instructions, which are slow on many processors. Lane l takes the triple index[l * stride]. */
#ifndef ARETE_WIDE_TRIPLES_H
#define ARETE_WIDE_TRIPLES_H

#include "Core/Simd/wide_pairs.h"

#ifdef FLOAT_INTRINSIC

/* Transposes the 4 x 4 block in each 128-bit part of four values. */
INLINE void transpose_quads(real rows[4]) {
  const real low01 = FLOAT_INTRINSIC(unpacklo)(rows[0], rows[1]);
  const real high01 = FLOAT_INTRINSIC(unpackhi)(rows[0], rows[1]);
  const real low23 = FLOAT_INTRINSIC(unpacklo)(rows[2], rows[3]);
  const real high23 = FLOAT_INTRINSIC(unpackhi)(rows[2], rows[3]);
  rows[0] = FLOAT_INTRINSIC(shuffle)(low01, low23, 0x44);
  rows[1] = FLOAT_INTRINSIC(shuffle)(low01, low23, 0xee);
  rows[2] = FLOAT_INTRINSIC(shuffle)(high01, high23, 0x44);
  rows[3] = FLOAT_INTRINSIC(shuffle)(high01, high23, 0xee);
}

/* Reads one number past the triple, so the array must be padded. */
INLINE void gather_triples(const float *array, const int32_t *index, int64_t stride, real xyz[3]) {
  real rows[4];
  UNROLL
  for (int row = 0; row < 4; row++) {
#define QUAD(part) _mm_loadu_ps(array + 3 * (int64_t)index[(4 * (part) + row) * stride])
#if VECTOR_BYTES == 64
    rows[row] = _mm512_insertf32x4(_mm512_broadcast_f32x4(QUAD(0)), QUAD(1), 1);
    rows[row] = _mm512_insertf32x4(_mm512_insertf32x4(rows[row], QUAD(2), 2), QUAD(3), 3);
#elif VECTOR_BYTES == 32
    rows[row] = _mm256_set_m128(QUAD(1), QUAD(0));
#else
    rows[row] = QUAD(0);
#endif
#undef QUAD
  }
  transpose_quads(rows);
  xyz[0] = rows[0];
  xyz[1] = rows[1];
  xyz[2] = rows[2];
}

/* Adds the first `count` lanes. */
INLINE void scatter_add_triples(float *array, const int32_t *index, int64_t stride, int count,
                                const real xyz[3]) {
  typedef float pair __attribute__((vector_size(8), aligned(4), may_alias));
  real rows[4] = {xyz[0], xyz[1], xyz[2], xyz[2]};
  transpose_quads(rows);
  float quads[4][LANES] __attribute__((aligned(VECTOR_BYTES)));
  memcpy(quads, rows, sizeof quads);
  /* Keeps the compiler from turning the loads below into shuffles, which have only one port. */
  __asm__("" : "+m"(quads));
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    if (lane < count) {
      float *target = array + 3 * (int64_t)index[lane * stride];
      const float *source = &quads[lane % 4][lane - lane % 4];
      *(pair *)target += *(const pair *)source;
      target[2] += source[2];
    }
}

#elif defined(WIDE_DOUBLE) && VECTOR_BYTES >= 32

/* This, too, reads one number past the triple. */
INLINE void gather_triples(const double *array, const int32_t *index, int64_t stride, real xyz[3]) {
  real z[2];
  gather_pairs(array, 3, index, stride, xyz);
  gather_pairs(array + 2, 3, index, stride, z);
  xyz[2] = z[0];
}

INLINE void scatter_add_triples(double *array, const int32_t *index, int64_t stride, int count,
                                const real xyz[3]) {
  real parts[3] = {interleave(xyz[0], xyz[1], 0), interleave(xyz[0], xyz[1], 1), xyz[2]};
  __asm__("" : "+m"(parts));
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    if (lane < count) {
      double *target = array + 3 * (int64_t)index[lane * stride];
      *(xy_pair *)target += ((const xy_pair *)parts)[lane];
      target[2] += parts[2][lane];
    }
}

#else

INLINE void gather_triples(const scalar *array, const int32_t *index, int64_t stride, real xyz[3]) {
  UNROLL
  for (int axis = 0; axis < 3; axis++) {
    real value = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
      LANE(value, lane) = array[3 * (int64_t)index[lane * stride] + axis];
    xyz[axis] = value;
  }
}

INLINE void scatter_add_triples(scalar *array, const int32_t *index, int64_t stride, int count,
                                const real xyz[3]) {
  for (int lane = 0; lane < count; lane++)
    for (int axis = 0; axis < 3; axis++)
      array[3 * (int64_t)index[lane * stride] + axis] += LANE(xyz[axis], lane);
}

#endif
#endif
