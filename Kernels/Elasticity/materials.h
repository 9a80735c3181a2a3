#ifndef ARETE_MATERIALS_H
#define ARETE_MATERIALS_H

#include "Elasticity/solid_model.h"

bool check_materials(context *ctx, const arete_solid *solid,
                     const arete_elasticity_options *options);
/* Of each sample or cell: the modulus, or the label. */
const arete_values *values_for_modulus(const arete_solid *solid);
/* By label. A material begins with that, so it compares as a double. */
arete_material *sorted_materials(context *ctx, const arete_elasticity_options *options);
/* Sets the model's materials, and its modulus to the largest. Scales each element's stiffness by
 * its share of that. */
bool assign_materials(context *ctx, const arete_solid *solid,
                      const arete_elasticity_options *options, solid_model *model);

#endif
