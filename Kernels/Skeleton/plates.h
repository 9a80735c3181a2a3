/* Cutting the sheets into plates, at their junctions and necks. */
#ifndef ARETE_SKELETON_PLATES_H
#define ARETE_SKELETON_PLATES_H

#include "Skeleton/skeleton.h"

/* Sets the skeleton's plates. `neighbour` is that of find_neighbours. */
bool find_plates(context *ctx, skeleton *self, const int32_t *neighbour, const mending *how);

#endif
