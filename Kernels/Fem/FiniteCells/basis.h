/* The cubic serendipity hexahedron (Arnold and Awanou, 2011): a node at each corner, and two on
 * each edge. Its functions are kept as coefficients of monomials about a point of the solid, in
 * units of the cell's sides, so that an integral over a cut cell is a sum of that cell's moments.
 */
#ifndef ARETE_BASIS_H
#define ARETE_BASIS_H

#include "Core/context.h"
#include "Core/vec3.h"

enum {
  DEGREE = 3,
  TERMS = 32,    /* the monomials, and the nodes */
  MOMENTS = 171, /* the products of two monomials */
  LINEAR_TERMS = 4,
  QUADRATIC_TERMS = 10
};

typedef struct basis {
  /* The first TERMS moments are the monomials, beginning with 1, x, y, z, xx, xy, yy, xz, yz and
   * zz. */
  uint8_t power[MOMENTS][3];
  /* With a power less along an axis, which comes earlier; or MOMENTS. */
  uint8_t lower[MOMENTS][3];
  uint8_t first_axis[TERMS]; /* that has a power */
  uint8_t product[TERMS][TERMS];
  double simplex_factor[MOMENTS]; /* a! b! c! / (a + b + c + 3)! */
  uint8_t place[TERMS][3];        /* of each node, from 0 to DEGREE */
  double shape[TERMS][TERMS];     /* [monomial][node], about the cell's middle */
} basis;

void make_basis(basis *self);

static inline void find_monomials(const basis *self, vec3 at, double values[TERMS]) {
  double powers[3][DEGREE + 1];
  for (int axis = 0; axis < 3; axis++) {
    powers[axis][0] = 1;
    for (int k = 0; k < DEGREE; k++)
      powers[axis][k + 1] = powers[axis][k] * at.at[axis];
  }
  for (int m = 0; m < TERMS; m++)
    values[m] =
        powers[0][self->power[m][0]] * powers[1][self->power[m][1]] * powers[2][self->power[m][2]];
}

/* In four sums, which the compiler may keep side by side. */
static inline double sum_terms(const double *a, const double *b) {
  double sum[4] = {0, 0, 0, 0};
  for (int m = 0; m < TERMS; m += 4)
    for (int k = 0; k < 4; k++)
      sum[k] += a[m + k] * b[m + k];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* The shape functions about another point than the middle, as [node][monomial]. */
void shift_shapes(const basis *self, vec3 point, double shape[TERMS][TERMS]);

#endif
