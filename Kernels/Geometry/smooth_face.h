/* The face of a surface that a point picks. */
#ifndef ARETE_SMOOTH_FACE_H
#define ARETE_SMOOTH_FACE_H

#include "Geometry/triangle_mesh.h"

/* Marks the triangles that are reached from the one nearest to the point without crossing a crease
 * of more than `angle` degrees. With `stop_at_fillets` a flat face ends where it starts to curve,
 * and a curved one where it becomes flat. */
bool *find_picked_face(context *ctx, const triangle_mesh *mesh, vec3 point, double angle,
                       bool stop_at_fillets);

#endif
