/* A conforming mesh, and how it follows from the one before it: by refinement, or by more nodes on
 * the same cells. */
#ifndef ARETE_MESH_LEVEL_H
#define ARETE_MESH_LEVEL_H

#include "Elasticity/Meshes/cell_types.h"
#include "Elasticity/selector.h"
#include "Linear/interpolation.h"

typedef struct mesh_level {
  connectivity elements; /* padded with zeros to whole vectors */
  uint8_t *kind;
  uint8_t *outer_faces; /* of each element, a bit for each face on the boundary */
  int32_t *root;        /* the element of the input's mesh that each lies in */
  vec3 *position;

  interpolation from_coarser;
  int32_t *node_of_coarser;
} mesh_level;

/* Sets the sizes, and allocates all that is given for each element. */
bool allocate_level(context *ctx, int64_t count, int stride, mesh_level *self);
void release_level(context *ctx, mesh_level *self);

/* Children follow each other, in the order of their parents. */
bool refine_level(context *ctx, const cell_type *types, const mesh_level *coarse, mesh_level *fine);
/* Gives the linear cells nodes on their edges. */
bool upgrade_level(context *ctx, const cell_type *types, const mesh_level *coarse,
                   mesh_level *fine);
/* The corners alone, of which only the nodes are set. It becomes the level before `fine`. */
bool find_corner_level(context *ctx, const cell_type *types, mesh_level *fine, mesh_level *coarse);

/* Scatters a node's number, for keys that are sums. */
static inline uint64_t node_hash(int32_t node) {
  uint64_t hash = ((uint64_t)node + 1) * UINT64_C(0x9e3779b97f4a7c15);
  hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
  return hash ^ hash >> 31;
}

#endif
