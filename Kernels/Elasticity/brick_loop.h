/* The loop over a chunk's elements, one in each lane, in the precision of the including file. */
#ifndef ARETE_BRICK_LOOP_H
#define ARETE_BRICK_LOOP_H

#include "Core/wide_triples.h"
#include "Elasticity/hexahedron.h"
#include "Elasticity/voxel_level.h"

INLINE void add_brick_forces(const voxel_level *level, bool weighted, const scalar *source,
                             scalar *target, int32_t first, int32_t end) {
  const vec3 h = level->spacing;
  const brick shape = {(scalar)level->lambda,
                       (scalar)level->mu,
                       {(scalar)(0.25 / h.x), (scalar)(0.25 / h.y), (scalar)(0.25 / h.z)},
                       (scalar)(h.x * h.y * h.z)};
  for (int32_t element = first; element < end; element += LANES) {
    const int32_t *nodes = (const int32_t *)level->node + 8 * (int64_t)element;
    real u[8][3], force[8][3];
    for (int corner = 0; corner < 8; corner++)
      gather_triples(source, nodes + corner, 8, u[corner]);
    if (weighted) {
      weighted_brick_forces(
          &shape, (const scalar *)(const void *)level->weights + weight_position(element, 0),
          MAXIMUM_LANES, u, force);
    } else {
      real stiffness = splat(0);
      for (int lane = 0; lane < LANES; lane++)
        LANE(stiffness, lane) = level->stiffness[element + lane];
      uniform_brick_forces(&shape, stiffness, u, force);
    }
    for (int corner = 0; corner < 8; corner++)
      if (end - element >= LANES)
        scatter_add_triples(target, nodes + corner, 8, LANES, force[corner]);
      else
        scatter_add_triples(target, nodes + corner, 8, end - element, force[corner]);
  }
}

#endif
