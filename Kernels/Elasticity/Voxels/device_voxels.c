#include "Elasticity/Voxels/device_voxels.h"
#include "Core/memory.h"
#include "Elasticity/device_elements.h"

static void upload_moduli(context *ctx, const voxel_level *level, float *const source[2],
                          int64_t count, device_block *target[2]) {
  for (int modulus = 0; modulus < level->moduli; modulus++)
    target[modulus] = target[1] = UPLOADED(ctx, source[modulus], count);
}

static void upload_coarse(context *ctx, const voxel_level *level, device_bricks *copy) {
  const int64_t count = level->element_count, finer_nodes = level->finer->node_count;
  int64_t matrices = 0;
  for (int64_t element = 0; element < count; element++)
    matrices += level->matrix_index[element] >= 0;
  upload_moduli(ctx, level, level->weights, BRICK_POINTS * padded_count(count), copy->weights);
  copy->matrix_index = UPLOADED(ctx, level->matrix_index, count);
  copy->matrices = UPLOADED(ctx, level->matrices, matrices);
  copy->finer_start = UPLOADED(ctx, level->finer_nodes.start, count + 1);
  copy->finer_nodes = UPLOADED(ctx, level->finer_nodes.items, finer_nodes);
  copy->finer_point = UPLOADED(ctx, level->finer_point, finer_nodes);
  copy->child_start = UPLOADED(ctx, level->children.start, count + 1);
  copy->children = UPLOADED(ctx, level->children.items, level->finer->element_count);
}

static device_bricks *copy_of(context *ctx, const voxel_level *level) {
  device_bricks *copy = (device_bricks *)&level->copy;
  if (copy->elements.node || failed(ctx))
    return copy;
  const connectivity elements = elements_of(level);
  *copy = (device_bricks){.lambda = level->lambda,
                          .mu = level->mu,
                          .unit = level->unit,
                          .rotations =
                              UPLOADED(ctx, level->rotations, 9 * padded_count(elements.count))};
  to_doubles(copy->spacing, level->spacing);
  upload_elements(ctx, &elements, 3, level->held_axes, &copy->elements);
  if (level->finer)
    upload_coarse(ctx, level, copy);
  else
    upload_moduli(ctx, level, level->factor, elements.count, copy->factor);
  return copy;
}

void device_stiffness(context *ctx, const voxel_level *level, bool held, vector u, vector force) {
  const element_kernels *kernels = ctx->device->elements[u.precision];
  device_bricks *copy = copy_of(ctx, level);
  prepare_forces(ctx, &copy->elements, level->shift[u.precision], u.precision);
  kernels->brick_forces(ctx, copy, u);
  kernels->sum_forces(ctx, &copy->elements, held ? &u : NULL, force);
}

void device_restriction(context *ctx, const voxel_level *level, vector fine, vector coarse) {
  const element_kernels *kernels = ctx->device->elements[fine.precision];
  device_bricks *copy = copy_of(ctx, level);
  prepare_forces(ctx, &copy->elements, (vector){0}, fine.precision);
  kernels->restrict_to_bricks(ctx, copy, fine);
  kernels->sum_forces(ctx, &copy->elements, NULL, coarse);
}

void device_prolongation(context *ctx, const voxel_level *level, vector coarse, vector fine) {
  ctx->device->elements[fine.precision]->prolong_from_bricks(
      ctx, copy_of(ctx, level), copy_of(ctx, level->finer)->elements.held_axes, coarse, fine);
}

void device_turned_forces(context *ctx, const voxel_level *level, const force_blend *blend,
                          vector force) {
  const element_kernels *kernels = ctx->device->elements[DOUBLE];
  device_bricks *copy = copy_of(ctx, level);
  prepare_forces(ctx, &copy->elements, (vector){0}, DOUBLE);
  kernels->turned_forces(ctx, copy, blend->now, blend->before, blend->old_strain, blend->old_turn,
                         blend->energies);
  kernels->sum_forces(ctx, &copy->elements, NULL, force);
}

void device_turn_with_children(context *ctx, const voxel_level *level) {
  ctx->device->elements[DOUBLE]->turn_with_children(ctx, copy_of(ctx, level),
                                                    copy_of(ctx, level->finer)->rotations);
}

void fetch_rotations(context *ctx, const voxel_level *level) {
  download(ctx, copy_of(ctx, level)->rotations, 0,
           9 * padded_count(level->element_count) * (int64_t)sizeof(float), level->rotations);
}
