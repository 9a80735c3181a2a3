#ifndef ARETE_INTRINSIC_DELAUNAY_H
#define ARETE_INTRINSIC_DELAUNAY_H

#include "Mesh/triangle_mesh.h"

/* Flips edges within the surface, which keeps its shape, until no cotangent weight is negative
 * (Bobenko and Springborn, 2007). An edge may then join a vertex to itself, or repeat another.
 * Changes vertex, twin and corners, and gives half the cotangent opposite each half-edge. */
double *flip_to_delaunay(context *ctx, triangle_mesh *mesh);

#endif
