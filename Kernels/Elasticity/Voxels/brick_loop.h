/* The loops over a chunk's elements, in the precision of the including file. */
#include "Elasticity/Voxels/brick_lanes.h"

static void turn_corners(const voxel_level *level, int64_t element, bool back, real value[8][3]) {
  rotation r;
  UNROLL
  for (int k = 0; k < 9; k++)
    r.at[k / 3][k % 3] = load_floats(level->rotations + lane_position(element, k, 9));
  for (int corner = 0; corner < 8; corner++)
    turn_vector(&r, back, value[corner]);
}

void PRECISION_NAME(add_finest_forces)(const voxel_level *level, const void *source, void *target,
                                       int32_t first, int32_t end) {
  const brick shape = brick_of(level);
  for (int32_t element = first; element < end; element += LANES) {
    real u[8][3], force[8][3];
    gather_corners(level, source, element, u);
    if (level->rotations)
      turn_corners(level, element, true, u);
    factored_brick_forces(level, &shape, element, u, force);
    if (level->rotations)
      turn_corners(level, element, false, force);
    scatter_corners(level, target, element, end, force);
  }
}

static void add_matrix_forces(const float *matrix, int lane, real u[8][3], real force[8][3]) {
  scalar sum[BRICK_UNKNOWNS] = {0};
  for (int64_t j = 0; j < BRICK_UNKNOWNS; j++) {
    const scalar value = LANE(u[j / 3][j % 3], lane);
#pragma omp simd simdlen(8)
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      sum[i] += matrix[j * BRICK_UNKNOWNS + i] * value;
  }
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    LANE(force[i / 3][i % 3], lane) += sum[i];
}

void PRECISION_NAME(add_coarse_forces)(const voxel_level *level, const void *source, void *target,
                                       int32_t first, int32_t end) {
  const brick shape = brick_of(level);
  for (int32_t element = first; element < end; element += LANES) {
    const int64_t weights = lane_position(element, 0, BRICK_POINTS);
    real u[8][3], monomials[8][3], force[8][3];
    gather_corners(level, source, element, u);
    if (level->rotations)
      turn_corners(level, element, true, u);
    memcpy(monomials, u, sizeof u);
    if (level->uniform[element / MAXIMUM_LANES])
      factored_brick_forces(level, &shape, element, monomials, force);
    else
      weighted_brick_forces(&shape, level->weights[0] + weights, level->weights[1] + weights,
                            monomials, force);
    for (int lane = 0; lane < min64(LANES, end - element); lane++)
      if (level->matrix_index[element + lane] >= 0)
        add_matrix_forces((const float *)level->matrices[level->matrix_index[element + lane]], lane,
                          u, force);
    if (level->rotations)
      turn_corners(level, element, false, force);
    scatter_corners(level, target, element, end, force);
  }
}
