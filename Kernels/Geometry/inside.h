/* What a closed surface encloses, however it is wound: the union of its bodies, without their
 * cavities. A point is inside where the outward surface winds around it at least once. */
#ifndef ARETE_INSIDE_H
#define ARETE_INSIDE_H

#include "Geometry/triangle_tree.h"

/* 1 for each triangle whose normal points into its body. A shell that lies wholly within another
 * bounds a cavity of that. */
int8_t *find_inward_triangles(context *ctx, const triangle_mesh *mesh);

typedef struct enclosure {
  triangle_tree tree;
  const int8_t *inward;
  bool has_holes; /* or is one-sided */
} enclosure;

int winding_number(const enclosure *self, vec3 point);

/* Faces that are nearer to each other than this touch. It is a few roundings of a float, but never
 * so much of the size that walls would vanish. */
static inline double rounding_within(bounds box) {
  double reach = 0, size = 0;
  for (int axis = 0; axis < 3; axis++) {
    reach = greater(reach, greater(-box.lower.at[axis], box.upper.at[axis]));
    size = greater(size, box.upper.at[axis] - box.lower.at[axis]);
  }
  return lesser(5e-7 * reach, 1e-4 * size);
}

#endif
