#ifndef ARETE_FACES_H
#define ARETE_FACES_H

#include "Elasticity/Voxels/facets.h"
#include "arete/elasticity.h"

/* Flags the facets of the smooth face around the one nearest to the condition's face point. On an
 * image, where every step of the voxels is a sharp edge, that is a flat face. */
bool choose_face(context *ctx, const voxel_model *model, const boundary *outer,
                 const arete_condition *condition, bool *chosen);

#endif
