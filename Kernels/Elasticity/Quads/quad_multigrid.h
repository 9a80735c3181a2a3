#ifndef ARETE_QUAD_MULTIGRID_H
#define ARETE_QUAD_MULTIGRID_H

#include "Elasticity/Quads/quad_level.h"
#include "Elasticity/solver.h"

bool offer_quad_operator(context *ctx, const mesh_model *model, solver *owner);
/* All levels of the cycle that are finer than the input's mesh, whose matrix it assembles. */
bool add_quad_levels(context *ctx, const mesh_model *model, solver *owner);

#endif
