/* Most triangles whose boxes meet are neighbours on a smooth or flat surface, which exact tests in
 * space find hardest. Seen along an axis they are plainly apart, and floating point proves that.
 * Written over `real`, in double. */
#ifndef ARETE_PLAINLY_APART_H
#define ARETE_PLAINLY_APART_H

#include "Core/Simd/wide.h"

typedef struct wide_point {
  real at[3];
} wide_point;

typedef struct flat_point {
  real u, v;
} flat_point;

INLINE wide_point offset_from(wide_point origin, wide_point p) {
  return (wide_point){{p.at[0] - origin.at[0], p.at[1] - origin.at[1], p.at[2] - origin.at[2]}};
}

INLINE real area(flat_point a, flat_point b) { return a.u * b.v - a.v * b.u; }

/* Uses the barycentric coordinates of the last three corners in the first three. If one coordinate
 * is below 0 for them all, or above 1, a line parts the triangles. Common corners may lie on that
 * line. */
INLINE unsigned plainly_apart(const wide_point p[6], lane_mask welded) {
  const wide_point e = offset_from(p[0], p[1]), f = offset_from(p[0], p[2]);
  const real nx = real_abs(e.at[1] * f.at[2] - e.at[2] * f.at[1]),
             ny = real_abs(e.at[2] * f.at[0] - e.at[0] * f.at[2]),
             nz = real_abs(e.at[0] * f.at[1] - e.at[1] * f.at[0]);
  const lane_mask drop_x = nx > real_max(ny, nz), drop_y = ny > real_max(nx, nz);
  flat_point flat[6];
  real widest_u = splat(0), widest_v = splat(0);
  UNROLL
  for (int k = 1; k < 6; k++) {
    const wide_point offset = offset_from(p[0], p[k]);
    flat[k] = (flat_point){choose(drop_x, offset.at[2], offset.at[0]),
                           choose(drop_y, offset.at[2], offset.at[1])};
    widest_u = real_max(widest_u, real_abs(flat[k].u));
    widest_v = real_max(widest_v, real_abs(flat[k].v));
  }
  /* No difference below has more than four areas, each within 2^-49 of this product. The product
   * overflows before they do. */
  const real error = widest_u * widest_v * 16 * 0x1p-50 + 0x1p-1000;
  const real signed_whole = area(flat[1], flat[2]), whole = real_abs(signed_whole),
             turn = choose(signed_whole < 0, splat(-1), splat(1));
  const lane_mask proper = whole > error;
  lane_mask below[3] = {proper, proper, proper}, above[3] = {proper, proper, proper};
  UNROLL
  for (int j = 3; j < 6; j++) {
    const real second = turn * area(flat[j], flat[2]), third = turn * area(flat[1], flat[j]);
    const real weight[3] = {whole - second - third, second, third};
    lane_mask common[3];
    UNROLL
    for (int k = 0; k < 3; k++)
      common[k] = welded & (p[j].at[0] == p[k].at[0]) & (p[j].at[1] == p[k].at[1]) &
                  (p[j].at[2] == p[k].at[2]);
    UNROLL
    for (int k = 0; k < 3; k++) {
      below[k] &= (weight[k] < -error) | common[(k + 1) % 3] | common[(k + 2) % 3];
      above[k] &= (weight[k] > whole + error) | common[k];
    }
  }
  return lanes_where(below[0] | below[1] | below[2] | above[0] | above[1] | above[2]);
}

#endif
