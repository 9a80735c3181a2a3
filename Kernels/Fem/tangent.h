/* Follows a law; see form.h. */
#ifndef ARETE_TANGENT_H
#define ARETE_TANGENT_H

#include "Core/Simd/wide.h"

/* The block of the stiffness between the nodes a and b, from products[m][l], the integral of
 * dN_a/dx_m dN_b/dx_l. Its column j is the sum over m of flux(e_j products[m]^T) e_m. */
INLINE void find_block(const real c[COEFFICIENTS], int dimension, real products[3][3],
                       real block[3][3]) {
  UNROLL
  for (int column = 0; column < dimension * dimension; column++) {
    const int j = column / dimension, m = column % dimension;
    real gradient[3][3], flux[3][3];
    UNROLL
    for (int k = 0; k < 9; k++)
      gradient[k / 3][k % 3] = k / 3 == j && k % 3 < dimension ? products[m][k % 3] : splat(-0.0F);
    find_flux(c, gradient, flux);
    UNROLL
    for (int i = 0; i < dimension; i++)
      block[i][j] = m == 0 ? flux[i][m] : block[i][j] + flux[i][m];
  }
}

#endif
