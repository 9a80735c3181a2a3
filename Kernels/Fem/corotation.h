/* Stiffness warping (Mueller and Gross, 2004): an element is rotated back by its rotation R,
 * strained linearly, and its forces are rotated forward again. That is f = R K (R^T (x + u) - x),
 * with R from the polar decomposition of I + grad u at the centre. Written over `real`. */
#ifndef ARETE_COROTATION_H
#define ARETE_COROTATION_H

#include "Core/Simd/wide.h"

#include <stdbool.h>

typedef struct rotation {
  real at[3][3];
} rotation;

INLINE void rotate_vector(const rotation *r, bool back, real v[3]) {
  const real old[3] = {v[0], v[1], v[2]};
  UNROLL
  for (int i = 0; i < 3; i++)
    v[i] = back ? r->at[0][i] * old[0] + r->at[1][i] * old[1] + r->at[2][i] * old[2]
                : r->at[i][0] * old[0] + r->at[i][1] * old[1] + r->at[i][2] * old[2];
}

/* Of a hexahedron whose rotation is kept in float, by lane_position. Does nothing without. */
INLINE void rotate_corners(const float *rotations, int64_t element, bool back, real value[8][3]) {
  if (!rotations)
    return;
  rotation r;
  UNROLL
  for (int k = 0; k < 9; k++)
    r.at[k / 3][k % 3] = load_floats(rotations + lane_position(element, k, 9));
  UNROLL
  for (int corner = 0; corner < 8; corner++)
    rotate_vector(&r, back, value[corner]);
}

#ifdef WIDE_DOUBLE

INLINE void store_rotation(float *rotations, int64_t element, const rotation *r) {
  UNROLL
  for (int k = 0; k < 9; k++)
    for (int lane = 0; lane < LANES; lane++)
      rotations[lane_position(element, k, 9) + lane] = (float)LANE(r->at[k / 3][k % 3], lane);
}

/* Scales f to the norm of a rotation, and adds its cofactors. Returns the determinant in between,
 * which is 1 for a rotation and less for any other matrix. */
INLINE real add_cofactors(rotation *f) {
  real squares = splat(1e-300), cofactor[3][3];
  UNROLL
  for (int k = 0; k < 9; k++)
    squares += f->at[k / 3][k % 3] * f->at[k / 3][k % 3];
  const real scale = real_sqrt(3 / squares);
  UNROLL
  for (int k = 0; k < 9; k++)
    f->at[k / 3][k % 3] *= scale;
  UNROLL
  for (int k = 0; k < 9; k++) {
    const int i = (k / 3 + 1) % 3, j = (k + 1) % 3;
    cofactor[k / 3][k % 3] = f->at[i][j] * f->at[(i + 1) % 3][(j + 1) % 3] -
                             f->at[i][(j + 1) % 3] * f->at[(i + 1) % 3][j];
  }
  const real determinant =
      f->at[0][0] * cofactor[0][0] + f->at[0][1] * cofactor[0][1] + f->at[0][2] * cofactor[0][2];
  UNROLL
  for (int k = 0; k < 9; k++)
    f->at[k / 3][k % 3] = 0.5 * (f->at[k / 3][k % 3] + cofactor[k / 3][k % 3]);
  return determinant;
}

/* The rotation nearest to f. Adding the cofactors keeps the singular vectors and draws the singular
 * values together, quadratically. It also lifts a negative one, so an inverted element gets a
 * proper rotation and is pushed back out. In a plane, where f has no z, one step is exact. */
INLINE rotation nearest_rotation(rotation f, int components) {
  if (components == 2) {
    const real c = f.at[0][0] + f.at[1][1], s = f.at[1][0] - f.at[0][1], zero = splat(0);
    const rotation flat = {{{c, -s, zero}, {s, c, zero}, {zero, zero, real_sqrt(c * c + s * s)}}};
    f = flat;
  }
  real determinant = splat(0);
  for (int step = 0;
       step < 60 && lanes_at_least(determinant, splat(1 - 1e-15)) != first_lanes(LANES); step++)
    determinant = add_cofactors(&f);
  /* An element that has shrunk to a line or a point has no rotation. */
  UNROLL
  for (int k = 0; k < 9; k++)
    f.at[k / 3][k % 3] = choose(determinant > 0.5, f.at[k / 3][k % 3], splat(k % 4 == 0));
  return f;
}

/* An element at rest: its nodes' offsets from the first, in the displacements' units, and the
 * gradients of their shape functions at its centre. */
typedef struct rest_shape {
  int count, components;
  const double (*offset)[3], (*slope)[3];
} rest_shape;

/* Replaces the nodes' displacements by those that remain once the element is rotated back. */
INLINE rotation take_out_rotation(const rest_shape *rest, real (*u)[3]) {
  rotation f;
  UNROLL
  for (int k = 0; k < 9; k++)
    f.at[k / 3][k % 3] = splat(k % 4 == 0);
  for (int node = rest->count - 1; node >= 0; node--) {
    UNROLL
    for (int i = 0; i < 3; i++) {
      u[node][i] -= u[0][i];
      UNROLL
      for (int j = 0; j < 3; j++)
        f.at[i][j] += u[node][i] * rest->slope[node][j];
    }
  }
  const rotation r = nearest_rotation(f, rest->components);
  for (int node = 1; node < rest->count; node++) {
    UNROLL
    for (int i = 0; i < 3; i++)
      u[node][i] += rest->offset[node][i];
    rotate_vector(&r, true, u[node]);
    UNROLL
    for (int i = 0; i < 3; i++)
      u[node][i] -= rest->offset[node][i];
  }
  return r;
}

/* Mixes in the step's start; see force_blend. The mean of two rotations, with the mean of their
 * strains, keeps the energy (Crisfield and Shi, 1994). */
INLINE void blend_in(const rest_shape *rest, real (*before)[3], double old_strain,
                     double old_rotation, real (*u)[3], rotation *r) {
  const rotation old = take_out_rotation(rest, before);
  for (int k = 0; k < 3 * rest->count; k++)
    u[k / 3][k % 3] += old_strain * before[k / 3][k % 3];
  UNROLL
  for (int k = 0; k < 9; k++)
    r->at[k / 3][k % 3] += old_rotation * (old.at[k / 3][k % 3] - r->at[k / 3][k % 3]);
}

#endif
#endif
