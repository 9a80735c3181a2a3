/* What is spread over the solid's volume: weight, other body forces, and mass. */
#ifndef ARETE_BODY_LOADS_H
#define ARETE_BODY_LOADS_H

#include "Elasticity/conditions.h"

bool apply_body_forces(context *ctx, const arete_solid *solid,
                       const arete_elasticity_options *options, const solid_model *model,
                       applied_conditions *applied);

/* Of each unknown. Test failed(ctx) before use. */
vector lump_masses(context *ctx, const solid_model *model);

#endif
