/* The corotational forces of the finest bricks, and the rotations of all. */
#define WIDE_DOUBLE
#include "Elasticity/Voxels/brick_lanes.h"

void ISA_NAME(add_turned_forces)(const voxel_level *level, const void *source, void *target,
                                 int32_t first, int32_t end) {
  const force_blend *blend = source;
  const brick shape = brick_of(level);
  const brick_at_rest rest = brick_at_rest_with(level->unit, level->spacing.at);
  for (int32_t element = first; element < end; element += LANES) {
    real u[8][3], before[8][3] = {0}, force[8][3];
    gather_corners(level, blend->now.data, element, u);
    if (blend->old_strain != 0 || blend->old_turn != 0)
      gather_corners(level, blend->before.data, element, before);
    const real energy =
        turned_brick_forces(&shape, &rest, load_floats(level->factor[0] + element),
                            load_floats(level->factor[1] + element), blend->old_strain,
                            blend->old_turn, u, before, level->rotations, element, force);
    if (blend->energies.data)
      store((double *)blend->energies.data + element, energy);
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
    store_rotation(level->rotations, element, &mean);
  }
}
