#include "Fem/Voxels/Levels/voxel_level.h"

bool allocate_elements(context *ctx, voxel_level *level) {
  const int64_t count = level->element_count, padded = padded_count(count);
  level->cell = allocate(ctx, count, sizeof *level->cell);
  level->node = allocate(ctx, padded, sizeof *level->node);
  if (!level->cell || !level->node)
    return false;
  memset(level->node + count, 0, (size_t)(padded - count) * sizeof *level->node);
  return true;
}

bool allocate_rotations(context *ctx, voxel_level *level) {
  const int64_t count = 9 * padded_count(level->element_count);
  level->rotations = NEW(ctx, float, count);
  if (!level->rotations)
    return false;
  FOR_EACH_ITEM (ctx, count, i)
    level->rotations[i] = i / MAXIMUM_LANES % 9 % 4 == 0;
  return true;
}

void add_voxel_forces(context *ctx, const voxel_level *level, vector u, vector force) {
  const simd_loops *loops = loops_of(ctx, level->law, u.precision);
  for_each_chunk(ctx, level, level->finer ? loops->add_coarse_forces : loops->add_finest_forces,
                 u.data, force.data);
}

static void apply_constrained(context *ctx, const void *self, vector u, vector force) {
  const voxel_level *level = self;
  if (u.device) {
    device_product(ctx, level, true, u, force);
    return;
  }
  /* A smoother works along the axes, and so leaves parts along the slants. They are taken out here.
   */
  if (level->constraints)
    write_slanted(ctx, &level->constraints->slanted, 3, NULL, u);
  begin_product_with(ctx, level->mass_diagonal[u.precision], u, force);
  add_voxel_forces(ctx, level, u, force);
  keep_free(ctx, level->constraints, 3, force);
}

/* Of each term, and then of the excess. */
typedef struct magnitudes {
  const double *u;
  hex_matrix matrix[VOXEL_COEFFICIENTS + 1];
} magnitudes;

/* Without the rotations, which change little in a bound. */
static void add_magnitudes(const voxel_level *level, const void *given, void *target, int32_t first,
                           int32_t end) {
  const magnitudes *source = given;
  for (int term = 0; term < level->terms + !!level->excess; term++) {
    const float *factor = term < level->terms ? level->factor[term] : level->excess;
    for (int32_t element = first; element < end; element++) {
      const int32_t *node = level->node[element];
      double sum[HEX_UNKNOWNS] = {0};
      for (int j = 0; j < HEX_UNKNOWNS; j++) {
        const double value = factor[element] * source->u[3 * (int64_t)node[j / 3] + j % 3];
        for (int i = 0; i < HEX_UNKNOWNS; i++)
          sum[i] += fabs(source->matrix[term].at[j][i] * value);
      }
      for (int i = 0; i < HEX_UNKNOWNS; i++)
        ((double *)target)[3 * (int64_t)node[i / 3] + i % 3] += sum[i];
    }
  }
}

static void apply_magnitudes(context *ctx, const void *self, vector u, vector force) {
  const voxel_level *level = self;
  magnitudes source = {.u = u.data};
  for (int term = 0; term < level->terms; term++)
    full_hex_matrix(level, term, &source.matrix[term]);
  excess_hex_matrix(level, &source.matrix[level->terms]);
  vector_zero(ctx, force);
  for_each_chunk(ctx, level, add_magnitudes, &source, force.data);
  clear_constrained(ctx, level->constraints, force);
}

static void apply_restriction(context *ctx, const void *level, vector fine, vector coarse) {
  if (fine.device) {
    device_restriction(ctx, level, fine, coarse);
    return;
  }
  vector_zero(ctx, coarse);
  for_each_chunk(ctx, level, PRECISION_CALL(ctx, fine.precision, add_restricted), fine.data,
                 coarse.data);
}

static void apply_prolongation(context *ctx, const void *self, vector coarse, vector fine) {
  const voxel_level *level = self;
  if (fine.device) {
    device_prolongation(ctx, level, coarse, fine);
    return;
  }
  for_each_chunk(ctx, level, PRECISION_CALL(ctx, fine.precision, add_prolonged), coarse.data,
                 fine.data);
  keep_free(ctx, level->finer->constraints, 3, fine);
}

linear_map constrained_matrix(const voxel_level *level) {
  return (linear_map){apply_constrained, level};
}
linear_map voxel_magnitudes(const voxel_level *finest) {
  return (linear_map){apply_magnitudes, finest};
}
linear_map restriction_to(const voxel_level *coarse) {
  return (linear_map){apply_restriction, coarse};
}
linear_map prolongation_from(const voxel_level *coarse) {
  return (linear_map){apply_prolongation, coarse};
}
