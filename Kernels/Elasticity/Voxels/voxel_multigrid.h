#ifndef ARETE_VOXEL_MULTIGRID_H
#define ARETE_VOXEL_MULTIGRID_H

#include "Elasticity/Voxels/voxel_model.h"
#include "Elasticity/solver.h"

bool offer_voxel_operator(context *ctx, solid_model *model, solver *self);
bool build_voxel_multigrid(context *ctx, solid_model *model, solver *self);

#endif
