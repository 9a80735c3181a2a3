#define WIDE_DOUBLE
#include "Elasticity/brick_loop.h"

void ISA_NAME(add_finest_forces_double)(const voxel_level *level, const void *source, void *target,
                                        int32_t first, int32_t end) {
  add_brick_forces(level, false, source, target, first, end);
}
