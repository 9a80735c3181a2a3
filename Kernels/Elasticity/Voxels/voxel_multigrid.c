/* The coarse elements and their Galerkin operators are made once, at rest. When the solid turns,
 * each turns with its children, and only stored matrices are filled in again. */
#include "Elasticity/Voxels/voxel_multigrid.h"
#include "Core/memory.h"
#include "Elasticity/Voxels/device_voxels.h"
#include "Elasticity/Voxels/level_matrices.h"
#include "Elasticity/Voxels/shared_levels.h"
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
  double direct_budget;
  int first_whole; /* the depth from which each rank has all: 0 on one rank */
  gathered_level gathered;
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

/* A level is solved directly when that costs about as much as a cycle on the finest level. A large
 * direct level is what carries slender and porous solids; one that turns in every time step must be
 * small. */
static double find_direct_budget(context *ctx, const voxel_level *finest) {
  const bool often = finest->rotations && finest->shift[DOUBLE].data;
  const double elements = (double)total_count(ctx, finest->element_count);
  return (often ? 1e6 : 2e7) + 200 * elements * lesser(1, 2.0 / rank_count(ctx));
}

static bool solves_directly(context *ctx, const voxel_level *level, double budget) {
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

static void release_exact(context *ctx, const exact_operator *exact) {
  RELEASE(ctx, exact->weights[0], exact->weights[1], exact->matrices);
}

/* Once the level is small enough to be solved directly, or the bricks cannot be halved. */
static bool is_to_be_gathered(context *ctx, const voxel_hierarchy *self, const voxel_level *level) {
  return level->halo && level->finer &&
         (2e4 * (double)total_count(ctx, level->element_count) <= self->direct_budget ||
          !on_every_rank(ctx, can_coarsen(level)));
}

static bool add_whole_level(context *ctx, voxel_hierarchy *self, int depth, solver *owner) {
  voxel_level *part = self->level[depth], *whole = self->level[depth + 1] = &self->coarse[depth];
  if (!gather_level(ctx, part, &self->exact[depth], whole, &self->exact[depth + 1],
                    &self->gathered))
    return false;
  self->first_whole = depth + 1;
  owner->multigrid.levels[depth] = (multigrid_level){
      .size = 3 * (int64_t)part->node_count, .halo = part->halo, .gathering = self->gathered.nodes};
  release_exact(ctx, &self->exact[depth]);
  if (part->shift[DOUBLE].data) {
    const vector shift = new_vector(ctx, 3 * (int64_t)whole->node_count, DOUBLE);
    sum_shared(ctx, part->halo, part->shift[DOUBLE]);
    gather_vector(ctx, self->gathered.nodes, part->shift[DOUBLE], shift);
    set_shift(ctx, whole, shift, owner->system.inner);
  }
  return !failed(ctx) && (!part->rotations || allocate_rotations(ctx, whole));
}

static bool add_level(context *ctx, voxel_hierarchy *self, int depth, solver *owner) {
  voxel_level *fine = self->level[depth], *coarse = self->level[depth + 1] = &self->coarse[depth];
  exact_operator *exact = &self->exact[depth];
  multigrid_level *level = &owner->multigrid.levels[depth];
  const int64_t stage = min64(depth - (self->first_whole > 0), 2);
  coarsening step = {0};
  *level = (multigrid_level){.size = 3 * (int64_t)fine->node_count,
                             .halo = fine->halo,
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
        1.2 * estimate_largest_eigenvalue(ctx, level->matrix, level->halo, level->inverse_diagonal);
  } else {
    release_groups(ctx, &step.children);
  }
  if (!wants_gauss_seidel(owner)) {
    release_exact(ctx, exact);
    release(ctx, self->matrices[depth]);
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
  self->direct_budget = find_direct_budget(ctx, &model->level);
  for (int depth = 0;; depth++) {
    if (is_to_be_gathered(ctx, self, self->level[depth]) &&
        !add_whole_level(ctx, self, depth++, owner))
      return false;
    self->matrices[depth] = tabulate_level(ctx, self->level[depth], &self->exact[depth]);
    if (depth + 1 == MAXIMUM_LEVELS ||
        (!self->level[depth]->halo &&
         solves_directly(ctx, self->level[depth], self->direct_budget))) {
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
  const bool gathered = self->first_whole > 0 && depth >= self->first_whole,
             there = on_device && !gathered && (depth == 0 || is_large(level->finer));
  if (gathered && depth == self->first_whole)
    gather_rotations(ctx, &self->gathered, level);
  else if (depth > 0 && there)
    device_turn_with_children(ctx, level);
  else if (depth > 0)
    for_each_chunk(ctx, level, ISA_CALL(ctx, turn_with_children), NULL, NULL);
  if (there && (!is_large(level) || self->matrices[depth] || depth + 1 == self->first_whole))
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
