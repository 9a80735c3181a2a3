#ifndef ARETE_WEIGHTS_H
#define ARETE_WEIGHTS_H

#include "Parameterization/holes.h"

/* For each half-edge inside the surface, the weight of its end in the mean that places its start.
 * Intrinsic Delaunay weights flip the surface's edges, so it must be a copy. */
double *weigh_edges(context *ctx, filled_surface *surface, arete_weights kind);

#endif
