#include "Elasticity/brick_loop.h"

void ISA_NAME(add_finest_forces_single)(const voxel_level *level, const void *source, void *target,
                                        int32_t first, int32_t end) {
  add_brick_forces(level, false, source, target, first, end);
}

static void add_matrix_forces(const float *matrix, const int32_t node[8], const float *u,
                              float *force) {
  float sum[BRICK_UNKNOWNS] = {0};
  for (int64_t j = 0; j < BRICK_UNKNOWNS; j++) {
    const float value = u[3 * (int64_t)node[j / 3] + j % 3];
#pragma omp simd simdlen(8)
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      sum[i] += matrix[j * BRICK_UNKNOWNS + i] * value;
  }
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    force[3 * (int64_t)node[i / 3] + i % 3] += sum[i];
}

void ISA_NAME(add_coarse_forces)(const voxel_level *level, const void *source, void *target,
                                 int32_t first, int32_t end) {
  add_brick_forces(level, true, source, target, first, end);
  for (int32_t element = first; element < end; element++)
    if (level->matrix_index[element] >= 0)
      add_matrix_forces((const float *)level->matrices[level->matrix_index[element]],
                        level->node[element], source, target);
}
