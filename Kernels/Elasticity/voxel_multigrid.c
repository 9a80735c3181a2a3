#include "Elasticity/voxel_multigrid.h"
#include "Core/memory.h"
#include "Elasticity/coarsen.h"

/* The first column of each row of the level's matrix. Returns the work of factorizing it. */
static double find_envelope(const voxel_level *level, int32_t *first_column) {
  const int32_t size = 3 * level->node_count;
  for (int32_t row = 0; row < size; row++)
    first_column[row] = row;
  for (int32_t element = 0; element < level->element_count; element++) {
    const int32_t *node = level->node[element];
    int64_t lowest = node[0];
    for (int corner = 1; corner < 8; corner++)
      lowest = min64(lowest, node[corner]);
    for (int i = 0; i < BRICK_UNKNOWNS; i++) {
      int32_t *first = &first_column[3 * node[i / 3] + i % 3];
      *first = (int32_t)min64(*first, 3 * lowest);
    }
  }
  double work = 2e4 * level->element_count;
  for (int32_t row = 0; row < size; row++)
    work += 0.5 * (row - first_column[row]) * (row - first_column[row]);
  return work;
}

/* Returns the envelope if the level should be solved directly: when that costs about as much as a
 * cycle on the finest level. A large direct level is what carries slender and porous solids. */
static int32_t *envelope_if_cheap(context *ctx, const voxel_level *level, int32_t finest_elements,
                                  bool must) {
  const double budget = 2e7 + 200.0 * finest_elements;
  if (!must && 2e4 * level->element_count > budget)
    return NULL;
  int32_t *first_column = NEW(ctx, int32_t, 3 * (int64_t)level->node_count);
  if (!first_column || find_envelope(level, first_column) <= budget || must)
    return first_column;
  release(ctx, first_column);
  return NULL;
}

static bool factorize_level(context *ctx, const voxel_level *level, const exact_operator *exact,
                            const int32_t *first_column, cholesky *factor) {
  brick_matrix *basis = NEW(ctx, brick_matrix, BRICK_POINTS);
  if (!basis || !create_envelope(ctx, factor, first_column, 3 * (int64_t)level->node_count, 1))
    return false;
  point_matrices(level, basis);
  for (int32_t element = 0; element < level->element_count; element++) {
    const int32_t *node = level->node[element];
    brick_matrix matrix;
    element_matrix(level, exact, basis, element, &matrix);
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      for (int j = 0; j < BRICK_UNKNOWNS; j++)
        add_to_envelope(factor, 3 * node[i / 3] + i % 3, 3 * node[j / 3] + j % 3, matrix.at[i][j]);
  }
  release(ctx, basis);
  return factorize(ctx, factor);
}

static bool add_level(context *ctx, voxel_multigrid *self, int depth, const voxel_level *fine,
                      exact_operator *exact) {
  voxel_level *coarse = &self->coarse[depth];
  coarsening step = {0};
  exact_operator coarser = {0};
  self->multigrid.levels[depth] =
      (multigrid_level){.size = 3 * (int64_t)fine->node_count,
                        .matrix = held_stiffness(fine),
                        .inverse_diagonal = invert_diagonal(ctx, fine, exact),
                        .restriction = restriction_to(coarse),
                        .prolongation = prolongation_from(coarse),
                        .smoothing_steps = depth == 0 ? 2 : 4,
                        .smoothing_range = depth == 0 ? 8 : 20,
                        .coarse_visits = 1};
  if (!coarsen_elements(ctx, fine, coarse, &step) ||
      !coarsen_operator(ctx, exact, &step, coarse, &coarser))
    return false;
  release_groups(ctx, &step.children);
  release(ctx, exact->weights);
  release(ctx, exact->matrices);
  *exact = coarser;
  return keep_going(ctx, 0.5);
}

bool build_voxel_multigrid(context *ctx, const voxel_level *finest, const uint8_t *held_axes,
                           voxel_multigrid *self) {
  *self = (voxel_multigrid){0};
  const voxel_level *level = finest;
  exact_operator exact = {.held_axes = held_axes};
  int depth = 0;
  for (;; level = &self->coarse[depth++]) {
    const bool last =
        depth + 1 == MAXIMUM_LEVELS || level->size[0] * level->size[1] * level->size[2] == 1;
    const int32_t *envelope = envelope_if_cheap(ctx, level, finest->element_count, last);
    if (envelope && factorize_level(ctx, level, &exact, envelope, &self->coarsest))
      break;
    if (failed(ctx) || !add_level(ctx, self, depth, level, &exact))
      return false;
  }
  self->multigrid.levels[depth].size = 3 * (int64_t)level->node_count;
  self->multigrid.level_count = depth + 1;
  self->multigrid.coarsest_solver = cholesky_solver(&self->coarsest);
  return prepare_multigrid(ctx, &self->multigrid);
}
