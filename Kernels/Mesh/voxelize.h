#ifndef ARETE_VOXELIZE_H
#define ARETE_VOXELIZE_H

#include "Mesh/triangle_mesh.h"

/* Fits a grid of nearly cubic cells to the mesh's bounds. Its origin is the lowest corner. */
bool fit_grid(context *ctx, const triangle_mesh *mesh, int resolution, arete_grid *cells);

/* The share of each cell that lies inside the mesh, whatever its winding; NULL on an error. */
float *voxelize(context *ctx, const triangle_mesh *mesh, const arete_grid *cells);

#endif
