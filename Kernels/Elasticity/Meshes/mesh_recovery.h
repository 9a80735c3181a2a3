#ifndef ARETE_MESH_RECOVERY_H
#define ARETE_MESH_RECOVERY_H

#include "Elasticity/conditions.h"

/* Turns the nodes' displacements into the result's fields and summaries. */
bool recover_on_mesh(context *ctx, const solid_model *model, const arete_solid *solid,
                     const arete_elasticity_options *options, const applied_conditions *applied,
                     const double *displacement, arete_elasticity_result *result);

#endif
