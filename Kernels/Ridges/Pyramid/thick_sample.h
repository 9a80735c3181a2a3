/* Reads thick_derivatives.h at a vector of samples of the next finer grid. */
#ifndef ARETE_THICK_SAMPLE_H
#define ARETE_THICK_SAMPLE_H

#include "Core/Simd/tensors.h"
#include "Core/Simd/wide_bits.h"
#include "Core/Simd/wide_lanes.h"
#include "Ridges/Pyramid/thick_derivatives.h"

typedef struct thick_place {
  const int32_t *row[4];
  float weight[4];
  int64_t pitch;
  bool halved;     /* along x */
  lane_mask below; /* the coarse sample of each lane */
  real beyond;     /* and how far it is to the next */
} thick_place;

INLINE real upper_number(lane_mask word) { return real_from_bits(word & -65536); }
INLINE real lower_number(lane_mask word) { return upper_number(bits_shifted_up(word, 16)); }
INLINE lane_mask pack_numbers(real upper, real lower) {
  return ((bits_of_real(upper) + 32768) & -65536) | ((bits_of_real(lower) + 32768) >> 16 & 65535);
}

INLINE void blend_words(const thick_place *at, int64_t first, real pair[2]) {
  pair[0] = pair[1] = splat(0);
  UNROLL
  for (int k = 0; k < 4; k++) {
    const lane_mask word = load_bits(at->row[k] + first);
    pair[0] += at->weight[k] * upper_number(word);
    pair[1] += at->weight[k] * lower_number(word);
  }
}

INLINE void read_pair(const thick_place *at, int word, real pair[2]) {
  real next[2];
  blend_words(at, word * at->pitch, pair);
  if (!at->halved)
    return;
#if VECTOR_BYTES
  for (int k = 0; k < 2; k++) {
    next[k] = pick_lanes(pair[k], pair[k], at->below + 1);
    pair[k] = pick_lanes(pair[k], pair[k], at->below);
  }
#else
  blend_words(at, word * at->pitch + 1, next);
#endif
  for (int k = 0; k < 2; k++)
    pair[k] += at->beyond * (next[k] - pair[k]);
}

/* Gives the weight and sigma. False, if the weight is 0 in all lanes. */
INLINE bool find_thick_place(const thick_derivatives *self, const int32_t sample[3],
                             thick_place *at, real pair[2]) {
  if (!self->place_of_row)
    return false;
  int64_t cell[3], rest[3];
  UNROLL
  for (int axis = 0; axis < 3; axis++) {
    cell[axis] = (sample[axis] + self->origin[axis]) >> self->shift[axis];
    rest[axis] = sample[axis] + self->origin[axis] - (cell[axis] << self->shift[axis]);
  }
  const float v = (float)rest[1] / (float)(1 << self->shift[1]),
              w = (float)rest[2] / (float)(1 << self->shift[2]);
  int32_t any = 0;
  UNROLL
  for (int k = 0; k < 4; k++) {
    const int32_t place = self->place_of_row[cell[1] + (k & 1 && rest[1]) +
                                             self->rows_in_plane * (cell[2] + (k & 2 && rest[2]))];
    any |= place;
    at->row[k] = self->words + place * (THICK_WORDS * self->pitch) + cell[0];
    at->weight[k] = (k & 1 ? v : 1 - v) * (k & 2 ? w : 1 - w);
  }
  if (!any)
    return false;
  const lane_mask x = lane_numbers() + (int32_t)rest[0];
  at->pitch = self->pitch;
  at->halved = self->shift[0] > 0;
  at->below = x >> self->shift[0];
  at->beyond =
      real_from_integers(x & ((1 << self->shift[0]) - 1)) * (1 / (float)(1 << self->shift[0]));
  read_pair(at, 0, pair);
  return lanes_where(pair[THICK_WEIGHT] > 0);
}

INLINE void blend_in_thick(const thick_place *at, real weight, real3 *gradient,
                           symmetric *curvature) {
  real thick[2 * THICK_WORDS];
  UNROLL
  for (int word = 1; word < THICK_WORDS; word++)
    read_pair(at, word, &thick[word + word]);
  const real own = 1 - weight, *g = thick + THICK_GRADIENT, *c = thick + THICK_CURVATURE;
  const symmetric m = *curvature;
  *gradient = (real3){own * gradient->x + g[0], own * gradient->y + g[1], own * gradient->z + g[2]};
  *curvature = (symmetric){own * m.xx + c[0], own * m.yy + c[1], own * m.zz + c[2],
                           own * m.xy + c[3], own * m.yz + c[4], own * m.xz + c[5]};
}

#endif
