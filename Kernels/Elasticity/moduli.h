#ifndef ARETE_MODULI_H
#define ARETE_MODULI_H

#include "Elasticity/voxel_model.h"
#include "arete/elasticity.h"

bool check_moduli(context *ctx, const arete_solid *solid, const arete_elasticity_options *options);
/* Sets the model's modulus to the largest, and scales each element's stiffness by its share of
 * that. */
bool assign_moduli(context *ctx, const arete_solid *solid, const arete_elasticity_options *options,
                   voxel_model *model);

#endif
