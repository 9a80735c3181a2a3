/* Whether a voxel can go without changing the topology, with voxels joined by faces, edges and
 * corners. Bit x + 3 y + 9 z of a neighbourhood is the voxel at (x - 1, y - 1, z - 1). */
#ifndef ARETE_SIMPLE_POINT_H
#define ARETE_SIMPLE_POINT_H

#include "Core/sparse_index.h"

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

#endif
