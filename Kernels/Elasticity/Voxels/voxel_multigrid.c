/* The coarse elements and their Galerkin operators are made once, at rest. When the solid turns,
 * each turns with its children, and only stored matrices are filled in again. */
#include "Elasticity/Voxels/voxel_multigrid.h"
#include "Core/memory.h"
#include "Elasticity/Voxels/device_voxels.h"
#include "Elasticity/Voxels/level_matrices.h"
#include "Linear/cholesky.h"
#include "Linear/lanczos.h"

/* Coarse levels are cheap, and on a porous solid their elements are much too stiff, so they smooth
 * the most. */
static const struct {
  int steps;
  double range;
} smoothing[] = {{2, 8}, {4, 20}, {12, 150}};

typedef struct voxel_hierarchy {
  voxel_level *level[MAXIMUM_LEVELS], coarse[MAXIMUM_LEVELS];
  exact_operator exact[MAXIMUM_LEVELS];
  /* Of the coarsest level, and for Gauss-Seidel of all. */
  level_matrices *matrices[MAXIMUM_LEVELS];
  assembly stored[MAXIMUM_LEVELS];
  cholesky coarsest;
} voxel_hierarchy;

/* The operations of assembling the level's matrix, and of factorizing it within its envelope. */
static double direct_work(context *ctx, const voxel_level *level) {
  int32_t *first_node = NEW(ctx, int32_t, level->node_count);
  if (!first_node)
    return 0;
  for (int32_t node = 0; node < level->node_count; node++)
    first_node[node] = node;
  for (int32_t element = 0; element < level->element_count; element++)
    for (int pair = 0; pair < 64; pair++) {
      int32_t *first = &first_node[level->node[element][pair / 8]];
      *first = (int32_t)min64(*first, level->node[element][pair % 8]);
    }
  double work = 2e4 * level->element_count;
  for (int32_t node = 0; node < level->node_count; node++)
    work += 13.5 * (node - first_node[node]) * (node - first_node[node]);
  release(ctx, first_node);
  return work;
}

/* When that costs about as much as a cycle on the finest level. A large direct level is what
 * carries slender and porous solids; one that turns in every time step must be small. */
static bool solves_directly(context *ctx, const voxel_level *level, const voxel_level *finest) {
  const bool often = finest->rotations && finest->shift[DOUBLE].data;
  const double budget = (often ? 1e6 : 2e7) + 200.0 * finest->element_count;
  return level->size[0] * level->size[1] * level->size[2] == 1 ||
         (2e4 * level->element_count <= budget && direct_work(ctx, level) <= budget);
}

static bool set_shift(context *ctx, voxel_level *level, vector shift, precision inner) {
  level->shift[DOUBLE] = shift;
  if (inner == SINGLE)
    level->shift[SINGLE] = new_vector(ctx, shift.size, SINGLE);
  if (inner == SINGLE && !failed(ctx))
    vector_narrow(ctx, 1, shift, level->shift[SINGLE]);
  return !failed(ctx);
}

/* The coarse mass is lumped, like the fine one. */
static bool restrict_shift(context *ctx, voxel_level *coarse, precision inner) {
  const vector shift = new_vector(ctx, 3 * (int64_t)coarse->node_count, DOUBLE);
  if (!shift.data)
    return false;
  apply_map(ctx, restriction_to(coarse), coarse->finer->shift[DOUBLE], shift);
  return set_shift(ctx, coarse, shift, inner);
}

static bool add_level(context *ctx, voxel_hierarchy *self, int depth, solver *owner) {
  voxel_level *fine = self->level[depth], *coarse = self->level[depth + 1] = &self->coarse[depth];
  exact_operator *exact = &self->exact[depth];
  multigrid_level *level = &owner->multigrid.levels[depth];
  const int64_t stage = min64(depth, 2);
  coarsening step = {0};
  *level = (multigrid_level){.size = 3 * (int64_t)fine->node_count,
                             .matrix = held_stiffness(fine),
                             .inverse_diagonal =
                                 invert_diagonal(ctx, self->matrices[depth], owner->system.inner),
                             .restriction = restriction_to(coarse),
                             .prolongation = prolongation_from(coarse),
                             .smoothing_steps = smoothing[stage].steps,
                             .smoothing_range = smoothing[stage].range};
  if (!coarsen_elements(ctx, fine, coarse, &step) ||
      !coarsen_operator(ctx, exact, &step, coarse, &self->exact[depth + 1]) ||
      (fine->shift[DOUBLE].data && !restrict_shift(ctx, coarse, owner->system.inner)) ||
      (fine->rotations && !allocate_rotations(ctx, coarse)))
    return false;
  if (fine->rotations) {
    coarse->children = step.children;
    /* It is not estimated again, and rises a little where neighbours turn apart. */
    level->largest_eigenvalue =
        1.2 * estimate_largest_eigenvalue(ctx, level->matrix, level->inverse_diagonal);
  } else {
    release_groups(ctx, &step.children);
  }
  if (!wants_gauss_seidel(owner)) {
    RELEASE(ctx, exact->weights[0], exact->weights[1], exact->matrices, self->matrices[depth]);
    self->matrices[depth] = NULL;
  }
  return keep_going(ctx, 0.5);
}

static bool build_levels(context *ctx, voxel_model *model, solver *owner) {
  voxel_hierarchy *self = model->hierarchy = NEW_ZEROED(ctx, voxel_hierarchy, 1);
  if (!self)
    return false;
  self->level[0] = &model->level;
  self->exact[0].held_axes = owner->applied->held_axes;
  for (int depth = 0;; depth++) {
    self->matrices[depth] = tabulate_level(ctx, self->level[depth], &self->exact[depth]);
    if (depth + 1 == MAXIMUM_LEVELS || solves_directly(ctx, self->level[depth], &model->level)) {
      owner->multigrid.levels[depth].size = 3 * (int64_t)self->level[depth]->node_count;
      owner->multigrid.level_count = depth + 1;
      owner->multigrid.coarsest_solver = cholesky_solver(&self->coarsest);
      return !failed(ctx);
    }
    if (failed(ctx) || !add_level(ctx, self, depth, owner))
      return false;
  }
}

/* Keeps the floor of invert_diagonal. */
static void stiffen_diagonal(const block_csr *matrix, const vector inverse_diagonal) {
  for (int64_t i = 0; i < inverse_diagonal.size; i++) {
    double *diagonal = &block_at(matrix, matrix->blocks.start[i / 3])[i % 3 * 4];
    if (*diagonal > 0 && read_entry(inverse_diagonal, i) > 0)
      *diagonal = greater(*diagonal, 0.25 / read_entry(inverse_diagonal, i));
  }
}

static bool is_large(const voxel_level *level) {
  return 3 * (int64_t)level->node_count >= FEWEST_DEVICE_UNKNOWNS;
}

/* The finest level has turned already. The host fetches the rotations that it works with. */
static void turn_level(context *ctx, const voxel_hierarchy *self, int depth, bool on_device) {
  const voxel_level *level = self->level[depth];
  const bool there = on_device && (depth == 0 || is_large(level->finer));
  if (depth > 0 && there)
    device_turn_with_children(ctx, level);
  else if (depth > 0)
    for_each_chunk(ctx, level, ISA_CALL(ctx, turn_with_children), NULL, NULL);
  if (there && (!is_large(level) || self->matrices[depth]))
    fetch_rotations(ctx, level);
}

bool build_voxel_multigrid(context *ctx, solid_model *model, solver *self) {
  voxel_model *voxels = (voxel_model *)model;
  const bool anew = !voxels->hierarchy;
  if (anew && !build_levels(ctx, voxels, self))
    return false;
  voxel_hierarchy *levels = voxels->hierarchy;
  for (int depth = 0; depth < self->multigrid.level_count; depth++) {
    if (model->corotational)
      turn_level(ctx, levels, depth, self->system.on_device);
    if (!levels->matrices[depth])
      continue;
    const element_matrices source = matrices_of_level(levels->matrices[depth]);
    block_csr *matrix = &levels->stored[depth].matrix;
    if (!assemble_elements(ctx, &source, &levels->stored[depth]))
      return false;
    if (depth + 1 == self->multigrid.level_count)
      return factorize_blocks(ctx, matrix, &levels->coarsest);
    stiffen_diagonal(matrix, self->multigrid.levels[depth].inverse_diagonal);
    if ((self->system.inner == SINGLE && !narrow_blocks(ctx, matrix)) ||
        (anew && !use_gauss_seidel(ctx, self, depth, matrix)))
      return false;
  }
  return true;
}

bool offer_voxel_operator(context *ctx, solid_model *model, solver *self) {
  voxel_level *level = &((voxel_model *)model)->level;
  level->held = self->applied->held;
  level->held_count = self->applied->held_count;
  level->held_axes = self->applied->held_axes;
  ((voxel_model *)model)->host_needs_rotations = assembles_finest(self->options);
  self->system.matrix = held_stiffness(level);
  self->system.magnitudes = stiffness_magnitudes(level);
  return !self->shift.data || set_shift(ctx, level, self->shift, self->system.inner);
}
