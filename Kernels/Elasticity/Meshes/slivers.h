/* A needle or a speck, as a Clip leaves them beside a node, stores next to no energy, so the solve
 * leaves its strain to chance. It reports the strain of a full neighbour instead. */
#ifndef ARETE_SLIVERS_H
#define ARETE_SLIVERS_H

#include "Elasticity/Meshes/mesh_model.h"

/* For each cell of the input's level: an element of the finest level that stands in for it, or -1.
 * NULL where no cell needs one. */
int32_t *find_stand_ins(context *ctx, const mesh_model *model);

#endif
