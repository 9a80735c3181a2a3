#ifndef ARETE_VOXEL_MULTIGRID_H
#define ARETE_VOXEL_MULTIGRID_H

#include "Elasticity/voxel_level.h"
#include "Linear/cholesky.h"
#include "Linear/multigrid.h"

typedef struct voxel_multigrid {
  multigrid multigrid;
  voxel_level coarse[MAXIMUM_LEVELS];
  cholesky coarsest;
} voxel_multigrid;

/* held_axes has three bits a node. `self` and `finest` must stay where they are. */
bool build_voxel_multigrid(context *ctx, const voxel_level *finest, const uint8_t *held_axes,
                           voxel_multigrid *self);

#endif
