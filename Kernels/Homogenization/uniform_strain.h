/* A unit strain on voxels, in the operator's units. These take the coefficients as it has rounded
 * them: a stiff inclusion's stress is the small difference of the strain and the fluctuation. */
#ifndef ARETE_UNIFORM_STRAIN_H
#define ARETE_UNIFORM_STRAIN_H

#include "Fem/Voxels/Levels/voxel_level.h"
#include "Homogenization/strains.h"

/* force = K times the strain's displacement, of this rank's elements. That displacement does not
 * repeat, so it is no vector of a periodic space. */
void find_strain_forces(context *ctx, const voxel_level *finest, int strain, vector force);

/* The integrals over all ranks of the stress with the fluctuation, and of the strain's own stress
 * without it. */
bool integrate_stress(context *ctx, const voxel_level *finest, int strain, vector fluctuation,
                      double stress[STRAINS], double *unrelaxed);

#endif
