/* Moves bricks between a level's arrays and the lanes, one brick in each. */
#ifndef ARETE_BRICK_LANES_H
#define ARETE_BRICK_LANES_H

#include "Core/wide_triples.h"
#include "Elasticity/Voxels/turned_brick.h"
#include "Elasticity/Voxels/voxel_level.h"

INLINE brick brick_of(const voxel_level *level) {
  return brick_with(level->lambda, level->mu, level->spacing.at);
}

INLINE void gather_corners(const voxel_level *level, const scalar *source, int64_t element,
                           real u[8][3]) {
  for (int64_t lane = 0; lane < LANES; lane += 2)
    __builtin_prefetch((const int32_t *)level->node + 8 * (element + 64 + lane));
  for (int corner = 0; corner < 8; corner++)
    gather_triples(source, (const int32_t *)level->node + 8 * element + corner, 8, u[corner]);
}

INLINE void scatter_corners(const voxel_level *level, scalar *target, int64_t element, int64_t end,
                            real force[8][3]) {
  const int32_t *nodes = (const int32_t *)level->node + 8 * element;
  for (int corner = 0; corner < 8; corner++)
    if (end - element >= LANES)
      scatter_add_triples(target, nodes + corner, 8, LANES, force[corner]);
    else
      scatter_add_triples(target, nodes + corner, 8, (int)(end - element), force[corner]);
}

INLINE void factored_brick_forces(const voxel_level *level, const brick *shape, int64_t element,
                                  real u[8][3], real force[8][3]) {
  uniform_brick_forces(shape, load_floats(level->factor[0] + element),
                       load_floats(level->factor[1] + element), u, force);
}

#endif
