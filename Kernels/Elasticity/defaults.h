/* Replaces ARETE_AUTOMATIC by what the data suggests. */
#ifndef ARETE_ELASTICITY_DEFAULTS_H
#define ARETE_ELASTICITY_DEFAULTS_H

#include "Core/context.h"
#include "arete/elasticity.h"

/* Returns the solid to work on, and sets the threshold that goes with it. */
const arete_solid *resolve_defaults(context *ctx, const arete_solid *given,
                                    arete_elasticity_options *options);

#endif
