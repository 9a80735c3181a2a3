/* Which unknowns of the fluctuation each boundary holds at 0. */
#ifndef ARETE_BOUNDARIES_H
#define ARETE_BOUNDARIES_H

#include "Homogenization/specimen.h"
#include "Homogenization/strains.h"

/* Where the run of strains ends that hold the same unknowns as this one, and so share a solver. */
static inline int end_of_alike_strains(arete_stiffness_boundary boundary, int strain) {
  return boundary != ARETE_STIFFNESS_MIXED ? STRAINS : (int)max64(strain + 1, NORMAL_STRAINS);
}

/* With pins for the rigid motions that remain. */
bool constrain_fluctuation(context *ctx, const specimen *self, int strain, constraints *fixed);

#endif
