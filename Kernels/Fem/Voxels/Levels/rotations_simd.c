/* A coarse element takes the rotation nearest to the mean of its children's. */
#define WIDE_DOUBLE
#include "Fem/Voxels/Levels/voxel_level.h"
#include "Fem/corotation.h"

void ISA_NAME(rotate_with_children)(const voxel_level *level, const void *source, void *target,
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
