/* The part of a scan that is strained: a box, and the solid in it that can carry a load. */
#ifndef ARETE_SPECIMEN_H
#define ARETE_SPECIMEN_H

#include "Elasticity/model.h"
#include "Fem/Voxels/voxel_space.h"
#include "arete/effective_stiffness.h"

typedef struct specimen {
  arete_stiffness_boundary boundary;
  /* For a slice with the Displacement boundary. That is Mixed, but for the faces at its edges. */
  bool edges_follow;
  voxel_space *space;
  arete_extent box;
  /* Of each element. Those that share a face inside the box are one part, on all ranks. */
  int32_t *part_of, part_count;
  materials materials;
} specimen;

/* The image without a margin of air. Removes the elements outside it, and numbers the parts. */
bool choose_box(context *ctx, specimen *self);

/* Those that do not reach the box's faces, or that do not run on from one period to the next.
 * Counts the elements that remain on all ranks. If none would, it leaves the space alone. */
bool remove_idle_parts(context *ctx, specimen *self, int64_t *remaining);

#endif
