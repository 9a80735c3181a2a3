/* The loops over a chunk's elements, in the precision of the including file. */
#include "Elasticity/Voxels/brick_lanes.h"

void PRECISION_NAME(add_finest_forces)(const voxel_level *level, const void *source, void *target,
                                       int32_t first, int32_t end) {
  const brick shape = brick_of(level);
  for (int32_t element = first; element < end; element += LANES) {
    real u[8][3], force[8][3];
    gather_corners(level, source, element, u);
    turn_corners(level->rotations, element, true, u);
    factored_brick_forces(level, &shape, element, u, force);
    turn_corners(level->rotations, element, false, force);
    scatter_corners(level, target, element, end, force);
  }
}

void PRECISION_NAME(add_coarse_forces)(const voxel_level *level, const void *source, void *target,
                                       int32_t first, int32_t end) {
  const brick shape = brick_of(level);
  for (int32_t element = first; element < end; element += LANES) {
    const int64_t weights = lane_position(element, 0, BRICK_POINTS);
    real u[8][3], monomials[8][3], force[8][3];
    gather_corners(level, source, element, u);
    turn_corners(level->rotations, element, true, u);
    UNROLL
    for (int k = 0; k < BRICK_UNKNOWNS; k++)
      monomials[k / 3][k % 3] = u[k / 3][k % 3];
    if (level->uniform[element / MAXIMUM_LANES])
      factored_brick_forces(level, &shape, element, monomials, force);
    else
      weighted_brick_forces(&shape, level->weights[0] + weights, level->weights[1] + weights,
                            monomials, force);
    for (int lane = 0; lane < min64(LANES, end - element); lane++)
      if (level->matrix_index[element + lane] >= 0)
        add_matrix_forces((const float *)level->matrices[level->matrix_index[element + lane]], lane,
                          u, force);
    turn_corners(level->rotations, element, false, force);
    scatter_corners(level, target, element, end, force);
  }
}
