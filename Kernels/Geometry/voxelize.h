#ifndef ARETE_VOXELIZE_H
#define ARETE_VOXELIZE_H

#include "Core/extents.h"
#include "Geometry/triangle_mesh.h"

enum { LARGEST_RESOLUTION = 8192 };

/* Fits a grid of nearly cubic cells to the mesh's bounds. Its origin is the lowest corner. */
bool fit_grid(context *ctx, const triangle_mesh *mesh, int resolution, arete_grid *cells);

/* The share of each cell of `part` that lies inside the mesh, as inside.h has it; NULL on an
 * error. The ranks' parts make up the grid. */
float *voxelize(context *ctx, const triangle_mesh *mesh, const arete_grid *cells,
                arete_extent part);

/* Records that error, and returns false. */
bool refuse_open_surface(context *ctx);

/* The share of that grid that the solid fills, from a few rays. */
double estimate_filled_share(context *ctx, const triangle_mesh *mesh, arete_grid cells);

#endif
