#include "Core/Simd/wide.h"
#include "MedialAxis/complex.h"

/* Whether a voxel can go without changing the topology, with voxels joined by faces, edges and
 * corners. Bit x + 3 y + 9 z of a neighbourhood is the voxel at (x - 1, y - 1, z - 1). */
enum {
  CENTRE = 1 << 13,
  MIDDLE_X = 0x2492492,
  MIDDLE_Y = 0x0e07038,
  MIDDLE_Z = 0x003fe00,

  ODD_STEPS = 0x5555555 /* an odd number of steps from the centre: its faces and its corners */
};

static inline uint32_t widen(uint32_t bits, uint32_t middle, int shift) {
  return bits | (bits & middle) << shift | (bits & middle) >> shift;
}

/* Where the neighbours touch the voxel, as its faces, edges and corners. */
static inline uint32_t contact(uint32_t neighbours) {
  return widen(widen(widen(neighbours, MIDDLE_X, 1), MIDDLE_Y, 3), MIDDLE_Z, 9);
}

static inline uint32_t dilate_along(uint32_t bits, uint32_t middle, int shift) {
  return widen(bits, middle, shift) | ((bits << shift | bits >> shift) & middle);
}

/* One step of a flood through the neighbours. */
static inline uint32_t flood(uint32_t reached, uint32_t neighbours) {
  return neighbours &
         dilate_along(dilate_along(dilate_along(reached, MIDDLE_X, 1), MIDDLE_Y, 3), MIDDLE_Z, 9);
}

/* Pieces of the contact minus its holes: corners - edges + faces. */
static inline int euler_of_contact(uint32_t neighbours) {
  const uint32_t touched = contact(neighbours);
  return count_bits(touched & ODD_STEPS) - count_bits(touched & ~(uint32_t)ODD_STEPS);
}

/* The contact must be one piece without holes. */
static inline bool is_simple(uint32_t neighbours, bool connected) {
  return (euler_of_contact(neighbours) == 1) & connected;
}

enum { GROUP = 16 };

/* Other threads change other bits of the bytes in a sample's own row. */
static inline uint32_t read_shared(const uint8_t *byte) {
  return __atomic_load_n(byte, __ATOMIC_RELAXED);
}

/* The nine rows around a place, in bytes from its own. */
static inline void find_rows(const sample_mask *mask, int64_t place, int64_t rows[9]) {
  UNROLL
  for (int row = 0; row < 9; row++)
    rows[row] = (place_near(mask, place, 0, row % 3 - 1, row / 3 - 1) - place) >> 3;
}

/* Rows are whole bytes apart, so all nine have their three bits at the same offset. */
static inline uint32_t neighbours_in(const uint8_t *bits, int64_t place, const int64_t rows[9]) {
  const uint8_t *first = bits + ((place - 1) >> 3);
  uint32_t found = 0;
  for (int row = 0; row < 9; row++) {
    const uint8_t *at = first + rows[row];
    const uint32_t pair =
        row == 4 ? read_shared(at) | read_shared(at + 1) << 8 : (uint32_t)(at[0] | at[1] << 8);
    found |= (pair >> ((place - 1) & 7) & 7) << 3 * row;
  }
  return found & ~(uint32_t)CENTRE;
}

static inline void flip_shared(uint8_t *bits, int64_t place) {
  __atomic_fetch_xor(&bits[place >> 3], (uint8_t)(1 << (place & 7)), __ATOMIC_RELAXED);
}

static inline void judge_group(const uint32_t solid[GROUP], int connected[GROUP],
                               int simple[GROUP]) {
  uint32_t reached[GROUP];
  for (int i = 0; i < GROUP; i++)
    reached[i] = flood(solid[i] & -solid[i], solid[i]);
  for (uint32_t grown = 1; grown;) {
    grown = 0;
#pragma omp simd reduction(| : grown)
    for (int i = 0; i < GROUP; i++) {
      const uint32_t next = flood(reached[i], solid[i]);
      grown |= next ^ reached[i];
      reached[i] = next;
    }
  }
#pragma omp simd
  for (int i = 0; i < GROUP; i++) {
    connected[i] = reached[i] == solid[i];
    simple[i] = is_simple(solid[i], connected[i]);
  }
}

INLINE void thin_groups(const thinning_state own, bool sparse, const int64_t *places, int64_t count,
                        uint32_t *to_wake) {
  int64_t rows[GROUP][9];
  find_rows(&own.mask, places[0], rows[0]);
  for (int64_t first = 0; first < count; first += GROUP) {
    uint32_t solid[GROUP];
    int connected[GROUP], simple[GROUP];
    for (int i = 0; sparse && i < GROUP && first + i < count; i++)
      find_rows(&own.mask, places[first + i], rows[i]);
    for (int i = 0; i < GROUP; i++)
      solid[i] =
          first + i < count ? neighbours_in(own.solid, places[first + i], rows[sparse ? i : 0]) : 0;
    judge_group(solid, connected, simple);
    for (int i = 0; i < GROUP && first + i < count; i++) {
      const int64_t place = places[first + i];
      const bool was_isthmus = read_shared(own.isthmus + (place >> 3)) >> (place & 7) & 1;
      const bool goes = simple[i] & !(was_isthmus & ((solid[i] & (solid[i] - 1)) == 0));
      to_wake[first + i] = neighbours_in(own.waiting, place, rows[sparse ? i : 0]) * goes;
      flip_shared(goes ? own.solid : own.waiting, place);
      if (!connected[i] && !was_isthmus)
        flip_shared(own.isthmus, place);
    }
  }
}

void ISA_NAME(thin_samples)(const thinning_state *state, const int64_t *places, int64_t count,
                            uint32_t *to_wake) {
  if (state->mask.sparse)
    thin_groups(*state, true, places, count, to_wake);
  else
    thin_groups(*state, false, places, count, to_wake);
}
