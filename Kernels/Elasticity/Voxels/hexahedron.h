/* The forces of one trilinear brick, without its matrix.
 *
 * Corner c lies at the signs (c & 1, c & 2, c & 4) of the cube [-1, 1]^3. Sums and differences of
 * the corner values along each axis give the coefficients of the eight monomials 1, x, y, xy, z,
 * xz, yz, xyz, numbered by the same bits. Differentiating along an axis drops that axis' bit. */
#ifndef ARETE_HEXAHEDRON_H
#define ARETE_HEXAHEDRON_H

#include "Core/wide.h"
#include "Elasticity/Voxels/brick_size.h"

typedef struct brick {
  scalar lambda, mu;
  scalar slope[3]; /* 2 / (8 h): d/dx of a monomial, with the transform's factor */
  scalar volume;
} brick;

INLINE brick brick_with(double lambda, double mu, const double h[3]) {
  const brick shape = {(scalar)lambda,
                       (scalar)mu,
                       {(scalar)(0.25 / h[0]), (scalar)(0.25 / h[1]), (scalar)(0.25 / h[2])},
                       (scalar)(h[0] * h[1] * h[2])};
  return shape;
}

/* The Walsh-Hadamard transform, or its transpose. */
INLINE void transform_corners(real value[8][3], int transposed) {
  UNROLL
  for (int bit = 1; bit < 8; bit *= 2) {
    UNROLL
    for (int low = 0; low < 8; low++) {
      UNROLL
      for (int i = 0; i < 3; i++) {
        if (low & bit)
          continue;
        const real a = value[low][i], b = value[low | bit][i];
        value[low][i] = transposed ? a - b : a + b;
        value[low | bit][i] = transposed ? a + b : b - a;
      }
    }
  }
}

/* Hooke's law. gradient[a][i] is du_i/dx_a; the axes in `absent` have none, and get no stress. */
INLINE void hooke(real lambda, real mu, real gradient[3][3], int absent, real stress[3][3]) {
  real trace = splat(-0.0F);
  UNROLL
  for (int a = 0; a < 3; a++)
    if (!(absent >> a & 1))
      trace += gradient[a][a];
  UNROLL
  for (int a = 0; a < 3; a++) {
    UNROLL
    for (int i = 0; i < 3; i++) {
      if (absent >> a & 1)
        continue;
      const real shear = mu * (absent >> i & 1 ? gradient[a][i] : gradient[a][i] + gradient[i][a]);
      stress[a][i] = i == a ? shear + lambda * trace : shear;
    }
  }
}

/* Sums start from -0, which the compiler may drop; it may not drop an addition of +0. */
INLINE void clear_corners(real value[8][3]) {
  UNROLL
  for (int i = 0; i < 24; i++)
    value[i / 3][i % 3] = splat(-0.0F);
}

/* In a brick of one material the monomials are orthogonal, so each has its own stress. */
INLINE void uniform_brick_forces(const brick *shape, real of_mu, real of_lambda, real u[8][3],
                                 real force[8][3]) {
  transform_corners(u, 0);
  clear_corners(force);
  UNROLL
  for (int monomial = 0; monomial < 7; monomial++) {
    const int degree = (monomial & 1) + (monomial >> 1 & 1) + (monomial >> 2);
    const scalar weight = shape->volume / (scalar)(degree == 0 ? 1 : degree == 1 ? 3 : 9);
    real gradient[3][3], stress[3][3];
    UNROLL
    for (int k = 0; k < 9; k++)
      gradient[k / 3][k % 3] = shape->slope[k / 3] * u[monomial | 1 << k / 3][k % 3];
    hooke(weight * shape->lambda * of_lambda, weight * shape->mu * of_mu, gradient, monomial,
          stress);
    UNROLL
    for (int k = 0; k < 9; k++)
      if (!(monomial >> k / 3 & 1))
        force[monomial | 1 << k / 3][k % 3] += shape->slope[k / 3] * stress[k / 3][k % 3];
  }
  transform_corners(force, 1);
}

/* The value of a monomial at one of the 27 points {-1, 0, 1}^3. */
INLINE int monomial_at(int monomial, int point) {
  return (monomial & 1 ? point % 3 - 1 : 1) * (monomial & 2 ? point / 3 % 3 - 1 : 1) *
         (monomial & 4 ? point / 9 - 1 : 1);
}

/* The energy density is quadratic along each axis, so 27 weights integrate it exactly for any
 * distribution of material. This is the Galerkin coarse operator. */
INLINE void weighted_brick_forces(const brick *shape, const float *of_mu, const float *of_lambda,
                                  real u[8][3], real force[8][3]) {
  real slope[3][8][3], flux[3][8][3];
  transform_corners(u, 0);
  UNROLL
  for (int a = 0; a < 3; a++) {
    clear_corners(flux[a]);
    UNROLL
    for (int k = 0; k < 24; k++)
      slope[a][k / 3][k % 3] = shape->slope[a] * u[k / 3 | 1 << a][k % 3];
  }
  UNROLL
  for (int point = 0; point < 27; point++) {
    real gradient[3][3], stress[3][3];
    UNROLL
    for (int k = 0; k < 9; k++) {
      gradient[k / 3][k % 3] = splat(-0.0F);
      UNROLL
      for (int m = 0; m < 7; m++)
        if (!(m >> k / 3 & 1) && monomial_at(m, point))
          gradient[k / 3][k % 3] += (scalar)monomial_at(m, point) * slope[k / 3][m][k % 3];
    }
    hooke(load_floats(of_lambda + (int64_t)point * MAXIMUM_LANES) * shape->lambda,
          load_floats(of_mu + (int64_t)point * MAXIMUM_LANES) * shape->mu, gradient, 0, stress);
    UNROLL
    for (int k = 0; k < 9; k++) {
      UNROLL
      for (int m = 0; m < 7; m++)
        if (!(m >> k / 3 & 1) && monomial_at(m, point))
          flux[k / 3][m][k % 3] += (scalar)monomial_at(m, point) * stress[k / 3][k % 3];
    }
  }
  clear_corners(force);
  UNROLL
  for (int a = 0; a < 3; a++) {
    UNROLL
    for (int k = 0; k < 24; k++)
      if (!(k / 3 >> a & 1))
        force[k / 3 | 1 << a][k % 3] += shape->slope[a] * flux[a][k / 3][k % 3];
  }
  transform_corners(force, 1);
}

/* Unless the columns are unrolled, gcc merges them in pairs and no longer vectorises the rows. On a
 * card, unrolling would spill registers. */
#ifdef __cplusplus
#define UNROLL_IN_C
#define VECTORISE_IN_C
#else
#define UNROLL_IN_C UNROLL
#define VECTORISE_IN_C _Pragma("omp simd simdlen(8)")
#endif

/* Of a matrix, in one lane. */
INLINE void add_matrix_forces(const float *matrix, int lane, real u[8][3], real force[8][3]) {
  scalar sum[BRICK_UNKNOWNS] = {0};
  UNROLL_IN_C
  for (int64_t j = 0; j < BRICK_UNKNOWNS; j++) {
    const scalar value = LANE(u[j / 3][j % 3], lane);
    VECTORISE_IN_C
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      sum[i] += matrix[j * BRICK_UNKNOWNS + i] * value;
  }
  UNROLL_IN_C
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    LANE(force[i / 3][i % 3], lane) += sum[i];
}

#endif
