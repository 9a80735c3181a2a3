#ifndef ARETE_OUTWARD_H
#define ARETE_OUTWARD_H

#include "Mesh/triangle_mesh.h"

/* 1 for each triangle of a closed surface whose normal points into the solid, however it is wound.
 * A cavity is outside. */
int8_t *find_inward_triangles(context *ctx, const triangle_mesh *mesh);

#endif
