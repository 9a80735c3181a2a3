/* Small symmetric matrices, stored whole. */
#ifndef ARETE_DENSE_H
#define ARETE_DENSE_H

#include "Core/vec3.h"

/* The eigenvalues, falling, and a unit eigenvector in each row. The matrix is overwritten. */
void decompose_symmetric(int size, double *matrix, double *values, double *vectors);

/* Gram-Schmidt on vectors of which only the products are known. Each row of `basis` combines them
 * into one of an orthonormal set. A vector that keeps less than `least_share` of its square is left
 * out. Returns how many rows. `scratch` is as large as the others. */
int orthonormal_basis(int size, const double *products, double least_share, double *basis,
                      double *scratch);

static inline double dot_rows(int size, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < size; i++)
    sum += a[i] * b[i];
  return sum;
}

static inline void add_row(int size, double factor, const double *term, double *sum) {
  for (int i = 0; i < size; i++)
    sum[i] += factor * term[i];
}

typedef struct principal_axes {
  vec3 value, axis[3];
} principal_axes;

principal_axes principal_axes_of(const vec3 rows[3]);

/* The least solution of matrix x = b, with eigenvalues below that share of the first taken for 0.
 */
vec3 solve_within(const principal_axes *matrix, double least_share, vec3 b);

#endif
