/* The bricks in which ranks solve a grid. */
#ifndef ARETE_VOXEL_BRICKS_H
#define ARETE_VOXEL_BRICKS_H

#include "Ranks/bricks.h"

/* From the bricks that the values lie in, to ones with equal shares of the solid. These have enough
 * ghost layers for a rank to see all that touches its nodes. */
bool balance_solid(context *ctx, const arete_brick *given, const arete_values *values,
                   double threshold, arete_brick *balanced, brick_move *move);

#endif
