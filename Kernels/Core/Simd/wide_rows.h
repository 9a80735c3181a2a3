/* Moves LANES + 1 xyz triples that follow each other between an array and the two ends of LANES
 * links: lane l joins the triples l and l + 1. */
#ifndef ARETE_WIDE_ROWS_H
#define ARETE_WIDE_ROWS_H

#include "Core/Simd/wide_lanes.h"

#if VECTOR_BYTES

/* From the lanes of a, b and then c. */
INLINE real pick_from_three(const real from[3], lane_mask places) {
  const lane_mask in_last = places >= (scalar_bits)(2 * LANES);
  return pick_lanes(pick_lanes(from[0], from[1], places & ~in_last), from[2],
                    (in_last & (places - LANES)) | (~in_last & lane_numbers()));
}

INLINE void load_row(const scalar *row, real low[3], real high[3]) {
  const real mixed[3] = {load(row), load(row + LANES), load(row + 2 * (int64_t)LANES)};
  UNROLL
  for (int axis = 0; axis < 3; axis++) {
    low[axis] = pick_from_three(mixed, 3 * lane_numbers() + axis);
    high[axis] = pick_lanes(low[axis], splat(row[3 * LANES + axis]), lane_numbers() + 1);
  }
}

INLINE void add_to_row(scalar *row, const real low[3], const real high[3]) {
  real sum[3];
  UNROLL
  for (int axis = 0; axis < 3; axis++) {
    sum[axis] = low[axis] + pick_lanes(splat(0), high[axis], lane_numbers() + (LANES - 1));
    row[3 * LANES + axis] += high[axis][LANES - 1];
  }
  UNROLL
  for (int64_t part = 0; part < 3; part++) {
    const lane_mask entry = lane_numbers() + (scalar_bits)(part * LANES);
    store(row + part * LANES,
          load(row + part * LANES) + pick_from_three(sum, entry % 3 * LANES + entry / 3));
  }
}

#endif
#endif
