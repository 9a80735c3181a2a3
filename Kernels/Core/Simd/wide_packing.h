/* Packs chosen lanes, or their indices, without gaps. For lanes of 32 bits. */
#ifndef ARETE_WIDE_PACKING_H
#define ARETE_WIDE_PACKING_H

#include "Core/Simd/wide.h"

typedef int32_t four_indices __attribute__((vector_size(16), aligned(4), may_alias));

/* The set bits of each number below 16. */
static const struct {
  int32_t count, lanes[4];
} nibbles[16] = {{0, {0}},    {1, {0}},       {1, {1}},       {2, {0, 1}},
                 {1, {2}},    {2, {0, 2}},    {2, {1, 2}},    {3, {0, 1, 2}},
                 {1, {3}},    {2, {0, 3}},    {2, {1, 3}},    {3, {0, 1, 3}},
                 {2, {2, 3}}, {3, {0, 2, 3}}, {3, {1, 2, 3}}, {4, {0, 1, 2, 3}}};

#if defined(FLOAT_INTRINSIC) && VECTOR_BYTES == 32
/* The set bits of each number below 256, a byte each. */
#define PLACED_BIT(n, bit) \
  ((uint64_t)((n) >> (bit)&1) * (bit) << 8 * __builtin_popcount((n) & ((1 << (bit)) - 1)))
#define SET_BITS_1(n)                                                                             \
  (PLACED_BIT(n, 1) | PLACED_BIT(n, 2) | PLACED_BIT(n, 3) | PLACED_BIT(n, 4) | PLACED_BIT(n, 5) | \
   PLACED_BIT(n, 6) | PLACED_BIT(n, 7))
#define SET_BITS_4(n) SET_BITS_1(n), SET_BITS_1((n) + 1), SET_BITS_1((n) + 2), SET_BITS_1((n) + 3)
#define SET_BITS_16(n) SET_BITS_4(n), SET_BITS_4((n) + 4), SET_BITS_4((n) + 8), SET_BITS_4((n) + 12)
#define SET_BITS_64(n) \
  SET_BITS_16(n), SET_BITS_16((n) + 16), SET_BITS_16((n) + 32), SET_BITS_16((n) + 48)
static const uint64_t octets[256] = {SET_BITS_64(0), SET_BITS_64(64), SET_BITS_64(128),
                                     SET_BITS_64(192)};

INLINE __m256i set_bits_of(unsigned bits) {
  return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&octets[bits]));
}
#endif

/* Writes the lanes whose bit is set and returns their number. It may write LANES entries. */
INLINE int store_chosen(int32_t *target, unsigned bits, lane_mask values) {
#if defined(FLOAT_INTRINSIC) && VECTOR_BYTES == 64
  _mm512_storeu_si512(target, _mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)values));
  return __builtin_popcount(bits);
#elif defined(FLOAT_INTRINSIC) && VECTOR_BYTES == 32
  _mm256_storeu_si256((__m256i *)target,
                      _mm256_permutevar8x32_epi32((__m256i)values, set_bits_of(bits)));
  return __builtin_popcount(bits);
#else
  int count = 0;
  UNROLL
  for (int lane = 0; lane < LANES; lane++) {
    target[count] = LANE(values, lane);
    count += (int)(bits >> lane & 1);
  }
  return count;
#endif
}

/* Writes first + l for each set bit l and returns their number. There are `width` bits, at most 16,
 * and it may write 16 entries. The table is quicker than a loop even where few bits are set. */
INLINE int store_lane_indices(int32_t *target, unsigned bits, int width, int32_t first) {
#if defined(FLOAT_INTRINSIC) && VECTOR_BYTES == 64
  (void)width;
  const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i indices = _mm512_add_epi32(lanes, _mm512_set1_epi32(first));
  _mm512_storeu_si512(target, _mm512_maskz_compress_epi32((__mmask16)bits, indices));
  return __builtin_popcount(bits);
#elif defined(FLOAT_INTRINSIC) && VECTOR_BYTES == 32
  int count = 0;
  UNROLL
  for (int shift = 0; shift < width; shift += 8) {
    const unsigned own = width > 8 ? bits >> shift & 255 : bits;
    _mm256_storeu_si256((__m256i *)(target + count),
                        _mm256_add_epi32(set_bits_of(own), _mm256_set1_epi32(first + shift)));
    count += __builtin_popcount(own);
  }
  return count;
#else
  int count = 0;
  if (LANES == 1) {
    for (; bits; bits &= bits - 1)
      target[count++] = first + __builtin_ctz(bits);
    return count;
  }
  UNROLL
  for (int shift = 0; shift < width; shift += 4) {
    const unsigned own = bits >> shift & 15;
    *(four_indices *)(target + count) = *(const four_indices *)nibbles[own].lanes + (first + shift);
    count += nibbles[own].count;
  }
  return count;
#endif
}

#endif
