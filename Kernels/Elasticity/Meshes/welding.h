/* Points of one block that are one node although the mesh lists them twice. */
#ifndef ARETE_WELDING_H
#define ARETE_WELDING_H

#include "Elasticity/Meshes/cell_types.h"
#include "arete/elasticity.h"

/* Joins the ends of edges that have next to no length, as a Clip leaves them beside a node, and
 * the faces at which separate bodies coincide, as Reflect leaves them. The lips of a crack belong
 * to one body and stay apart, and so do points with different ids.
 *
 * Returns the first point of each one's set. Works on this rank's cells of the given dimension. */
int32_t *weld_cells(context *ctx, const arete_mesh *mesh, const cell_type *types, int dimension);

#endif
