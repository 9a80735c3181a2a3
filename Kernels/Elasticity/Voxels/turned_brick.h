/* Bricks that turn. Their rotations are kept in float; see lane_position. */
#ifndef ARETE_TURNED_BRICK_H
#define ARETE_TURNED_BRICK_H

#include "Elasticity/Voxels/hexahedron.h"
#include "Elasticity/corotation.h"

/* Does nothing without rotations. */
INLINE void turn_corners(const float *rotations, int64_t element, bool back, real value[8][3]) {
  if (!rotations)
    return;
  rotation r;
  UNROLL
  for (int k = 0; k < 9; k++)
    r.at[k / 3][k % 3] = load_floats(rotations + lane_position(element, k, 9));
  UNROLL
  for (int corner = 0; corner < 8; corner++)
    turn_vector(&r, back, value[corner]);
}

#ifdef WIDE_DOUBLE

INLINE void store_rotation(float *rotations, int64_t element, const rotation *r) {
  UNROLL
  for (int k = 0; k < 9; k++)
    for (int lane = 0; lane < LANES; lane++)
      rotations[lane_position(element, k, 9) + lane] = (float)LANE(r->at[k / 3][k % 3], lane);
}

typedef struct brick_at_rest {
  double offset[8][3], slope[8][3];
} brick_at_rest;

INLINE brick_at_rest brick_at_rest_with(double unit, const double spacing[3]) {
  brick_at_rest rest;
  for (int k = 0; k < 24; k++) {
    const double upper = k / 3 >> k % 3 & 1, length = unit * spacing[k % 3];
    rest.offset[k / 3][k % 3] = upper * length;
    rest.slope[k / 3][k % 3] = (upper - 0.5) / (2 * length);
  }
  return rest;
}

/* See force_blend. Stores the rotation, overwrites u and `before`, and returns twice the energy. */
INLINE real turned_brick_forces(const brick *shape, const brick_at_rest *at_rest, real of_mu,
                                real of_lambda, double old_strain, double old_turn, real u[8][3],
                                real before[8][3], float *rotations, int64_t element,
                                real force[8][3]) {
  const rest_shape rest = {8, 3, at_rest->offset, at_rest->slope};
  rotation r = take_out_rotation(&rest, u);
  store_rotation(rotations, element, &r);
  if (old_strain != 0 || old_turn != 0)
    blend_in(&rest, before, old_strain, old_turn, u, &r);
  UNROLL
  for (int k = 0; k < 24; k++)
    before[k / 3][k % 3] = u[k / 3][k % 3];
  uniform_brick_forces(shape, of_mu, of_lambda, before, force);
  real energy = splat(0);
  UNROLL
  for (int corner = 0; corner < 8; corner++) {
    for (int i = 0; i < 3; i++)
      energy += u[corner][i] * force[corner][i];
    turn_vector(&r, false, force[corner]);
  }
  return energy;
}

#endif
#endif
