#ifndef ARETE_SMOOTH_FACE_H
#define ARETE_SMOOTH_FACE_H

#include "Mesh/triangle_mesh.h"

/* Marks the triangles that are reached from the one nearest to the point without crossing a crease
 * of more than `angle` degrees. */
bool *find_smooth_face(context *ctx, const triangle_mesh *mesh, vec3 point, double angle);

#endif
