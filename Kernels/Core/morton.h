#ifndef ARETE_MORTON_H
#define ARETE_MORTON_H

#include <stdint.h>

/* Moves each of ten bits to three times its place, for one axis of a Morton code. */
static inline uint64_t spread_bits(uint64_t bits) {
  bits = (bits | bits << 16) & 0x30000ff;
  bits = (bits | bits << 8) & 0x300f00f;
  bits = (bits | bits << 4) & 0x30c30c3;
  return (bits | bits << 2) & 0x9249249;
}

#endif
