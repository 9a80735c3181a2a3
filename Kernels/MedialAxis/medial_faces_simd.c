/* The integer medial axis (Hesselink and Roerdink, 2008), pruned by the angle between the two ways
 * out. A right-angled edge of the shape, or a step of the voxels, is too sharp to count. */
#include "Core/Simd/wide.h"
#include "MedialAxis/complex.h"

static const float largest_cosine = -0.3F;

enum { WORD = 32, SIDES = 7 /* the sample itself, then its six neighbours */ };

/* The ways out of one word's samples, packed to the front. */
typedef struct ways_out {
  float way[SIDES][3][WORD];
} ways_out;

/* Which samples of a word have an inside neighbour on one side. */
INLINE uint32_t inside_beside(const sample_mask *mask, int64_t word, int axis, int direction) {
  const index_word *words = mask->index.words;
  if (axis > 0 || direction == 0)
    return words[place_beside(mask, 32 * word, axis, direction) >> 5].bits;
  return direction < 0 ? words[word].bits << 1 | words[word - 1].bits >> 31
                       : words[word].bits >> 1 | words[word + 1].bits << 31;
}

/* Beyond the shape's boundary the way out leads straight on. */
INLINE void gather_ways(const sample_mask *mask, int64_t word, ways_out *ways) {
  const index_word own = mask->index.words[word];
  UNROLL
  for (int side = 0; side < SIDES; side++) {
    const int axis = side == 0 ? 0 : (side - 1) / 2, direction = side == 0 ? 0 : side % 2 ? -1 : 1;
    const uint32_t beside = inside_beside(mask, word, axis, direction);
    const int32_t before =
        axis == 0 ? own.before + direction
                  : mask->index.words[place_beside(mask, 32 * word, axis, direction) >> 5].before;
    int lane = 0;
    for (uint32_t rest = own.bits; rest; rest &= rest - 1, lane++) {
      const uint32_t bit = rest & -rest;
      const int inside = side == 0 || (beside & bit);
      const int32_t rank = before + (axis == 0 ? lane : count_bits(beside & (bit - 1)));
      const reach way = mask->nearest[inside * (int64_t)rank];
      for (int k = 0; k < 3; k++)
        ways->way[side][k][lane] = (float)(inside * way.at[k]) +
                                   (k == axis ? 0.5F * (float)((1 - inside) * direction) : 0);
    }
  }
}

INLINE real product(const ways_out *ways, const float step2[3], int a, int b, int lane) {
  real sum = splat(0);
  for (int k = 0; k < 3; k++)
    sum += step2[k] * (load(ways->way[a][k] + lane) * load(ways->way[b][k] + lane));
  return sum;
}

/* Each sample marks the faces of its own place, and those of a place beyond that is outside. */
INLINE void mark_word(const cell_complex *self, const sample_mask *mask, const float step2[3],
                      int64_t word, const ways_out *ways) {
  uint32_t apart[SIDES] = {0}, anchored = 0;
  for (int lane = 0; lane < count_bits(mask->index.words[word].bits); lane += LANES) {
    const real own2 = product(ways, step2, 0, 0, lane);
    real deepest2 = splat(0);
    unsigned deeper = 0;
    UNROLL
    for (int side = 1; side < SIDES; side++) {
      const real other2 = product(ways, step2, side, side, lane),
                 both = product(ways, step2, 0, side, lane);
      const unsigned medial =
          lanes_at_least(-both * real_abs(both), largest_cosine * largest_cosine * own2 * other2);
      apart[side] |= medial << lane;
      deeper |= medial & (side % 2 ? ~lanes_at_least(other2, own2) : lanes_at_least(own2, other2));
      deepest2 = real_max(deepest2, other2);
    }
    /* A lone voxel on the boundary is a bump, not a thin plate. */
    anchored |=
        (deeper & (lanes_at_least(own2, splat(1.5F)) | lanes_at_least(splat(1.5F), deepest2)))
        << lane;
  }
  int lane = 0;
  EACH_PLACE (place, word, mask->index.words[word].bits) {
    unsigned marks = (anchored >> lane & 1) * CUBE_BIT;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
      const unsigned face = 1U << (CUBE ^ 1 << axis);
      marks |= (apart[2 * axis + 1] >> lane & 1) * face;
    }
    self->marked[place] = (uint8_t)marks;
    lane++;
  }
  UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t bits = mask->index.words[word].bits;
    EACH_PLACE (place, word, apart[2 * axis + 2] ? bits & ~inside_beside(mask, word, axis, 1) : 0) {
      if (apart[2 * axis + 2] >> count_bits(bits & ((1U << (place & 31)) - 1)) & 1)
        __atomic_fetch_or(&self->marked[place_beside(mask, place, axis, 1)],
                          (uint8_t)(1U << (CUBE ^ 1 << axis)), __ATOMIC_RELAXED);
    }
  }
}

INLINE void mark_words(const cell_complex *self, const sample_mask mask, int64_t first,
                       int64_t end) {
  const vec3 h = mask.frame.spacing;
  const float step2[3] = {(float)(h.x * h.x), (float)(h.y * h.y), (float)(h.z * h.z)};
  ways_out ways = {0};
  for (int64_t word = first; word < end; word++)
    if (mask.index.words[word].bits) {
      gather_ways(&mask, word, &ways);
      mark_word(self, &mask, step2, word, &ways);
    }
}

void ISA_NAME(mark_medial_faces)(const cell_complex *self, int64_t first, int64_t end) {
  if (self->mask->sparse)
    mark_words(self, *self->mask, first, end);
  else
    mark_words(self, full_mask(self->mask), first, end);
}
