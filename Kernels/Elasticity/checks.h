#ifndef ARETE_ELASTICITY_CHECKS_H
#define ARETE_ELASTICITY_CHECKS_H

#include "Core/context.h"
#include "arete/elasticity.h"

/* Everything that can be told before the model is built. */
bool check_elasticity_input(context *ctx, const arete_solid *solid,
                            const arete_elasticity_options *options);

#endif
