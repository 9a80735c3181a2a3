/* The forces of one linear quadrilateral, without its matrix. Follows a law; see form.h.
 *
 * A bilinear field is a linear one plus the hourglass mode xi eta, and the two do no work on each
 * other. So nine numbers and the coefficients give exactly the forces of the 2 x 2 Gauss rule. */
#ifndef ARETE_QUADRILATERAL_H
#define ARETE_QUADRILATERAL_H

#include "Fem/tangent.h"

enum { QUAD_NUMBERS = 9 + COEFFICIENTS };

typedef struct quad {
  /* Of the first two shape functions at the centre; the others have the opposite. */
  real slope[2][2];
  real skew[2];         /* the hourglass mode of the coordinates */
  real hourglass[3];    /* its stiffness: XX YY XY */
  real c[COEFFICIENTS]; /* times the area */
} quad;

/* The two diagonals and the hourglass mode of a field. */
typedef struct quad_modes {
  real diagonal[2][2], hourglass[2];
} quad_modes;

typedef union quad_numbers {
  quad named;
  real at[QUAD_NUMBERS];
} quad_numbers;

/* See lane_position. */
INLINE quad load_quad(const scalar *numbers, int64_t first) {
  quad_numbers self;
  UNROLL
  for (int k = 0; k < QUAD_NUMBERS; k++)
    self.at[k] = load(numbers + lane_position(first, k, QUAD_NUMBERS));
  return self.named;
}

INLINE quad_modes modes_of(real v[4][2]) {
  quad_modes modes;
  UNROLL
  for (int i = 0; i < 2; i++) {
    modes.diagonal[0][i] = v[0][i] - v[2][i];
    modes.diagonal[1][i] = v[1][i] - v[3][i];
    modes.hourglass[i] = (v[0][i] - v[1][i]) + (v[2][i] - v[3][i]);
  }
  return modes;
}

INLINE void quad_forces(const quad *self, quad_modes v, real f[4][2]) {
  const real none = splat(-0.0F);
  real g[3][3] = {{none, none, none}, {none, none, none}, {none, none, none}}, bent[2], flux[3][3];
  UNROLL
  for (int i = 0; i < 2; i++) {
    g[i][0] = v.diagonal[0][i] * self->slope[0][0] + v.diagonal[1][i] * self->slope[1][0];
    g[i][1] = v.diagonal[0][i] * self->slope[0][1] + v.diagonal[1][i] * self->slope[1][1];
    bent[i] = v.hourglass[i] - g[i][0] * self->skew[0] - g[i][1] * self->skew[1];
  }
  find_flux(self->c, g, flux);
  UNROLL
  for (int i = 0; i < 2; i++) {
    const real moment = self->hourglass[i] * bent[i] + self->hourglass[2] * bent[1 - i];
    UNROLL
    for (int j = 0; j < 2; j++)
      flux[i][j] -= moment * self->skew[j];
    UNROLL
    for (int k = 0; k < 2; k++) {
      const real pull = flux[i][0] * self->slope[k][0] + flux[i][1] * self->slope[k][1];
      f[k][i] = (k ? -moment : moment) + pull;
      f[k + 2][i] = (k ? -moment : moment) - pull;
    }
  }
}

#endif
