/* A conforming mesh, and how it follows from the one before it: by refinement, or by more nodes on
 * the same cells. */
#ifndef ARETE_MESH_LEVEL_H
#define ARETE_MESH_LEVEL_H

#include "Fem/Meshes/Cells/cell_types.h"
#include "Fem/selector.h"
#include "Linear/Matrices/interpolation.h"

typedef struct mesh_level {
  connectivity elements; /* padded with zeros to whole vectors */
  uint8_t *kind;
  uint8_t *outer_faces; /* of each element, a bit for each face on the boundary */
  int32_t *root;        /* the element of the input's mesh that each lies in */
  vec3 *position;
  halo *halo; /* on several ranks */

  interpolation from_coarser;
  int32_t *node_of_coarser;
} mesh_level;

/* Sets the sizes, and allocates all that is given for each element. */
bool allocate_level(context *ctx, int64_t count, int stride, mesh_level *self);
void release_level(context *ctx, mesh_level *self);

/* A bit for each, on this rank. */
unsigned kinds_in_level(context *ctx, const mesh_level *self);

/* Of a node that is shared. */
static inline uint64_t key_of_node(const mesh_level *self, int32_t node) {
  return self->halo->nodes->key[self->halo->nodes->slot_of[node]];
}

/* After values were interpolated from the coarser level, makes all ranks agree on them. A node
 * that the coarser level has on any rank keeps its value. */
bool settle_shared(context *ctx, const mesh_level *self, const void *coarse, arete_type type,
                   int components, void *fine);

/* Splits the cells: children follow each other, in the order of their parents. With `upgrade` it
 * gives the linear cells nodes on their edges instead. */
bool derive_level(context *ctx, const cell_type *types, const mesh_level *coarse, bool upgrade,
                  mesh_level *fine);
/* The corners alone, of which only the nodes are set. It becomes the level before `fine`. */
bool find_corner_level(context *ctx, const cell_type *types, mesh_level *fine, mesh_level *coarse);

#endif
