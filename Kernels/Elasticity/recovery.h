#ifndef ARETE_RECOVERY_H
#define ARETE_RECOVERY_H

#include "Elasticity/conditions.h"

/* Turns the nodes' displacements, in the grid's axes, into the result's fields and summaries. */
bool recover_fields(context *ctx, const arete_solid *solid, const arete_elasticity_options *options,
                    const voxel_model *model, const applied_conditions *applied,
                    const double *displacement, arete_elasticity_result *result);

#endif
