/* FEAST's smoother (Goeddeke et al., 2009): block Gauss-Seidel over the two components, each solved
 * by one scalar multigrid cycle on every patch. A patch is a refined cell of the input. */
#ifndef ARETE_PATCH_SMOOTHER_H
#define ARETE_PATCH_SMOOTHER_H

#include "Elasticity/Quads/quad_level.h"
#include "Linear/multigrid.h"

/* `level` holds the diagonal itself in place of its inverse, and gives it up. */
bool use_patch_smoother(context *ctx, quad_level *self, const arete_elasticity_options *options,
                        multigrid_level *level);

#endif
