/* The corotational forces of the finest bricks, and the rotations of all. */
#define WIDE_DOUBLE
#include "Elasticity/Voxels/brick_lanes.h"

INLINE void store_rotation(const voxel_level *level, int64_t element, const rotation *r) {
  for (int k = 0; k < 9; k++)
    for (int lane = 0; lane < LANES; lane++)
      level->rotations[lane_position(element, k, 9) + lane] =
          (float)LANE(r->at[k / 3][k % 3], lane);
}

void ISA_NAME(add_turned_forces)(const voxel_level *level, const void *source, void *target,
                                 int32_t first, int32_t end) {
  const force_blend *blend = source;
  const brick shape = brick_of(level);
  double offset[8][3], slope[8][3];
  for (int k = 0; k < 24; k++) {
    const double upper = k / 3 >> k % 3 & 1, length = level->unit * level->spacing.at[k % 3];
    offset[k / 3][k % 3] = upper * length;
    slope[k / 3][k % 3] = (upper - 0.5) / (2 * length);
  }
  const rest_shape rest = {8, 3, offset, slope};
  for (int32_t element = first; element < end; element += LANES) {
    real u[8][3], other[8][3], force[8][3];
    gather_corners(level, blend->now, element, u);
    rotation r = take_out_rotation(&rest, u);
    store_rotation(level, element, &r);
    if (blend->old_strain != 0 || blend->old_turn != 0) {
      gather_corners(level, blend->before, element, other);
      blend_in(&rest, other, blend->old_strain, blend->old_turn, u, &r);
    }
    memcpy(other, u, sizeof u);
    factored_brick_forces(level, &shape, element, other, force);
    real energy = splat(0);
    for (int corner = 0; corner < 8; corner++) {
      for (int i = 0; i < 3; i++)
        energy += u[corner][i] * force[corner][i];
      turn_vector(&r, false, force[corner]);
    }
    if (blend->energies)
      store(blend->energies + element, energy);
    scatter_corners(level, target, element, end, force);
  }
}

void ISA_NAME(turn_with_children)(const voxel_level *level, const void *source, void *target,
                                  int32_t first, int32_t end) {
  (void)source, (void)target;
  const groups children = level->children;
  for (int32_t element = first; element < end; element += LANES) {
    double sum[9][LANES] = {{0}};
    for (int lane = 0; lane < min64(LANES, end - element); lane++)
      for (int32_t at = children.start[element + lane]; at < children.start[element + lane + 1];
           at++)
        for (int k = 0; k < 9; k++)
          sum[k][lane] += level->finer->rotations[lane_position(children.items[at], k, 9)];
    rotation mean;
    for (int k = 0; k < 9; k++)
      mean.at[k / 3][k % 3] = load(sum[k]) + (element + LANES > end && k % 4 == 0 ? 1e-9 : 0);
    mean = nearest_rotation(mean, 3);
    store_rotation(level, element, &mean);
  }
}
