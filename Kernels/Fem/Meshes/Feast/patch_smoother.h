/* FEAST's smoother (Goeddeke et al., 2009): block Gauss-Seidel over the two components, each solved
 * by one scalar multigrid cycle on every patch. A patch is a refined cell of the input. */
#ifndef ARETE_PATCH_SMOOTHER_H
#define ARETE_PATCH_SMOOTHER_H

#include "Fem/Meshes/mesh_level.h"
#include "Fem/operator.h"

typedef struct patched_level {
  const mesh_level *mesh;
  int64_t patch_count;
  int halvings; /* of a patch's side */
  element_matrices matrices;
  const constraints *constraints;
} patched_level;

/* Becomes the level's sweep. That holds the diagonal itself in place of its inverse, and gives it
 * up. */
struct patch_smoother *new_patch_smoother(context *ctx, const patched_level *patches,
                                          const multigrid_options *options, multigrid_level *level);
void release_patch_smoother(context *ctx, struct patch_smoother *self);

#endif
