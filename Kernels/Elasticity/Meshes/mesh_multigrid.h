/* See model_methods. */
#ifndef ARETE_MESH_MULTIGRID_H
#define ARETE_MESH_MULTIGRID_H

#include "Elasticity/Meshes/mesh_model.h"
#include "Elasticity/solver.h"

bool offer_mesh_operator(context *ctx, solid_model *model, solver *owner);
bool build_mesh_multigrid(context *ctx, solid_model *model, solver *owner);

#endif
