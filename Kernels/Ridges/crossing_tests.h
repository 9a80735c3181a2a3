/* Where a ridge surface crosses a grid edge, and a ridge curve a grid face. Eigenvectors have no
 * sign, so each test aligns those of its own samples. A verdict depends on that edge or face alone,
 * which is why neighbouring cells always agree. */
#ifndef ARETE_CROSSING_TESTS_H
#define ARETE_CROSSING_TESTS_H

#include "Ridges/ridge_sample.h"

/* Positive where the slope changes sign from a to b; `t` is then how far along. */
INLINE real cross_edge(real3 normal_a, real slope_a, real3 normal_b, real slope_b, int axis,
                       real *t) {
  const real cosine = dot(normal_a, normal_b), flip = sign_of(cosine);
  const real3 normal = plus(normal_a, scaled(flip, normal_b));
  const real towards_b = axis == 0 ? normal.x : axis == 1 ? normal.y : normal.z;
  const lane_mask changes = sign_of(slope_a) * sign_of(slope_b) * flip < 0;
  /* Seen along an edge that runs through the sheet, a ridge rises and then falls. */
  const lane_mask is_crest = (real_abs(towards_b) < 1) | (towards_b * sign_of(slope_a) > 0);
  *t = real_abs(slope_a) / (real_abs(slope_a) + real_abs(slope_b) + 1e-30F);
  return choose(changes & is_crest & (real_abs(cosine) > 0.5F), splat(1), splat(-1));
}

/* Positive if the gradient across the curve winds once around the triangle, whose barycentric
 * weights it then gives. turn[i] is its turn about the tangent along the edge opposite corner i. */
INLINE real pierce_triangle(const real turn[3], real least_dot, real weight[3]) {
  const real lowest = real_min(turn[0], real_min(turn[1], turn[2])),
             highest = real_max(turn[0], real_max(turn[1], turn[2]));
  const lane_mask pierced = ((lowest > 0) | (highest <= 0)) & (least_dot < 0);
  const real sum = real_abs(turn[0]) + real_abs(turn[1]) + real_abs(turn[2]) + 1e-35F;
  for (int i = 0; i < 3; i++)
    weight[i] = real_abs(turn[i]) / sum;
  return choose(pierced, splat(1), splat(-1));
}

/* The corners go around the face. Positive where a curve passes through it. */
INLINE real cross_face(const real3 across[4], const real3 unaligned[4], real weight[4]) {
  real3 tangent[4];
  UNROLL
  for (int i = 0; i < 4; i++)
    tangent[i] = scaled(sign_of(dot(unaligned[0], unaligned[i])), unaligned[i]);
  real turn[5], dots[5], agreement = splat(1);
  UNROLL
  for (int edge = 0; edge < 5; edge++) {
    const int a = edge % 4, b = edge == 4 ? 2 : (edge + 1) % 4;
    turn[edge] = dot(cross(across[a], across[b]), plus(tangent[a], tangent[b]));
    dots[edge] = dot(across[a], across[b]);
    agreement = real_min(agreement, dot(tangent[a], tangent[b]));
  }
  real w012[3], w023[3];
  const real turn012[3] = {turn[1], -turn[4], turn[0]};
  const real first = pierce_triangle(turn012, real_min(dots[4], real_min(dots[0], dots[1])), w012);
  const real second =
      pierce_triangle(turn + 2, real_min(dots[4], real_min(dots[2], dots[3])), w023);
  weight[0] = choose(first > 0, w012[0], w023[0]);
  weight[1] = choose(first > 0, w012[1], splat(0));
  weight[2] = choose(first > 0, w012[2], w023[1]);
  weight[3] = choose(first > 0, splat(0), w023[2]);
  return real_min(-first * second, agreement - 0.3F);
}

#endif
