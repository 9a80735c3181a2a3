/* Levels with stored Galerkin matrices: down the chain of meshes first, then by aggregation with
 * the rigid motions. They are made anew when the elements have turned. */
#include "Elasticity/Meshes/mesh_multigrid.h"
#include "Core/memory.h"
#include "Elasticity/Meshes/device_mesh.h"
#include "Elasticity/Quads/quad_multigrid.h"
#include "Linear/block_aggregation.h"
#include "Linear/block_products.h"
#include "Linear/cholesky.h"
#include "Linear/jacobi.h"
#include "Linear/lanczos.h"
#include "Linear/lu.h"

enum { MOST_LU_UNKNOWNS = 3000 };

typedef struct stored_levels {
  block_csr coarse[MAXIMUM_LEVELS], prolongation[MAXIMUM_LEVELS], restriction[MAXIMUM_LEVELS];
  cholesky coarsest;
  dense_lu lu;
} stored_levels;

/* A coarse unknown is held where the fine one at its place is. */
static bool interpolate_blocks(context *ctx, const mesh_level *fine, const block_csr *a,
                               block_csr *p) {
  const interpolation *weights = &fine->from_coarser;
  const int64_t width = a->width;
  *p = (block_csr){.width = a->width};
  if (!begin_csr(ctx, &p->blocks, weights->rows, weights->columns))
    return false;
  for (int32_t row = 0; row < weights->rows; row++)
    p->blocks.start[row] = weights->start[row + 1] - weights->start[row];
  if (!finish_block_lengths(ctx, p))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < weights->rows; row++)
    for (int32_t at = weights->start[row]; at < weights->start[row + 1]; at++) {
      const int32_t same = fine->node_of_coarser[p->blocks.column[at] = weights->column[at]];
      for (int64_t k = 0; k < width; k++)
        if (diagonal_entry(a, width * row + k) > 0 && diagonal_entry(a, width * same + k) > 0)
          block_at(p, at)[k * (width + 1)] = weights->weight[at];
    }
  return true;
}

/* Of the first level's nodes, where they now are. */
static bool find_rigid_motions(context *ctx, const mesh_model *model, smooth_modes *modes) {
  const int64_t width = model->base.width, count = model->levels[0].elements.node_count;
  *modes = (smooth_modes){1, NEW_ZEROED(ctx, double, 2 * width * width * count)};
  for (int32_t node = 0; modes->values && node < count; node++) {
    vec3 x = model->levels[0].position[node];
    if (model->turned_by)
      x = add_scaled3(
          x, 1 / model->base.unit,
          node_vector(model->turned_by, model->base.width, finest_node(model, 0, node)));
    const vec3 turned[3] = {make3(-x.y, x.x, 0), make3(0, -x.z, x.y), make3(x.z, 0, -x.x)};
    for (int64_t axis = 0; axis < width; axis++) {
      double *own = modes->values + (width * node + axis) * 2 * width;
      own[axis] = 1;
      for (int turn = 0; turn < (width == 3 ? 3 : 1); turn++)
        own[width + turn] = turned[turn].at[axis];
    }
  }
  return modes->values;
}

static bool describe_level(context *ctx, solver *owner, int depth, block_csr *a) {
  multigrid_level *level = &owner->multigrid.levels[depth];
  if (owner->system.inner == SINGLE && !narrow_blocks(ctx, a))
    return false;
  level->matrix = block_csr_product(a);
  level->inverse_diagonal = inverse_point_diagonal_of(ctx, a, owner->system.inner);
  level->smoothing_steps = depth == 0 ? 3 : 4;
  level->smoothing_range = depth == 0 ? 15 : 30;
  if (!failed(ctx))
    level->largest_eigenvalue =
        eigenvalue_margin *
        estimate_largest_eigenvalue(ctx, level->matrix, level->inverse_diagonal);
  return !failed(ctx) && (!wants_gauss_seidel(owner) || use_gauss_seidel(ctx, owner, depth, a));
}

static bool coarsen(context *ctx, const mesh_model *model, solver *owner, int depth,
                    const block_csr *a, smooth_modes *modes) {
  multigrid_level *level = &owner->multigrid.levels[depth];
  block_csr *p = &model->stored->prolongation[depth], *r = &model->stored->restriction[depth];
  const int mesh = model->level_count - 1 - depth;
  if (mesh == 0 && !find_rigid_motions(ctx, model, modes))
    return false;
  if (!(mesh > 0 ? interpolate_blocks(ctx, &model->levels[mesh], a, p)
                 : aggregate_blocks(ctx, a, level->largest_eigenvalue, modes, p)) ||
      !galerkin_product(ctx, a, p, r, &model->stored->coarse[depth]))
    return false;
  level->prolongation = block_csr_added_product(p);
  level->restriction = block_csr_product(r);
  return owner->system.inner == DOUBLE || (narrow_blocks(ctx, p) && narrow_blocks(ctx, r));
}

static bool add_stored_levels(context *ctx, const mesh_model *model, solver *owner, int depth,
                              block_csr *a) {
  stored_levels *self = model->stored;
  multigrid *cycle = &owner->multigrid;
  const bool lu = model->quads && model->quads[1].patches;
  const double budget =
      (model->base.corotational ? 2e6 : 3e7) + 200 * (double)unknown_count(&model->base);
  smooth_modes modes = {0};
  for (;; a = &self->coarse[depth++]) {
    const int64_t size = cycle->levels[depth].size = (int64_t)a->width * a->blocks.rows;
    cycle->level_count = depth + 1;
    if (depth + 1 == MAXIMUM_LEVELS || (lu ? size <= MOST_LU_UNKNOWNS : envelope_work(a) <= budget))
      break;
    if (!describe_level(ctx, owner, depth, a) || !coarsen(ctx, model, owner, depth, a, &modes))
      return false;
  }
  release(ctx, modes.values);
  cycle->coarsest_solver = lu ? lu_solver(&self->lu) : cholesky_solver(&self->coarsest);
  return lu ? factorize_blocks_lu(ctx, a, &self->lu,
                                  "Check the supports, or set Solver to Multigrid CG.")
            : factorize_blocks(ctx, a, &self->coarsest);
}

static void release_stored_levels(context *ctx, stored_levels *self) {
  for (int depth = 0; depth < MAXIMUM_LEVELS; depth++) {
    release_block_csr(ctx, &self->coarse[depth]);
    release_block_csr(ctx, &self->prolongation[depth]);
    release_block_csr(ctx, &self->restriction[depth]);
  }
  release_cholesky(ctx, &self->coarsest);
  release_lu(ctx, &self->lu);
}

bool build_mesh_multigrid(context *ctx, solid_model *model, solver *owner) {
  mesh_model *self = (mesh_model *)model;
  if (!self->stored && !(self->stored = NEW_ZEROED(ctx, stored_levels, 1)))
    return false;
  release_stored_levels(ctx, self->stored);
  release_multigrid(ctx, &owner->multigrid);
  return (!self->quads || add_quad_levels(ctx, self, owner)) &&
         add_stored_levels(ctx, self, owner, self->quads ? self->level_count - 1 : 0,
                           &owner->assembled.matrix) &&
         (!self->copy || turn_preconditioner(ctx, self, owner));
}

bool offer_mesh_operator(context *ctx, solid_model *model, solver *owner) {
  if (owner->on_device && model->has_device_forces)
    return offer_device_operator(ctx, (mesh_model *)model, owner);
  return !mesh_of(model)->quads || offer_quad_operator(ctx, mesh_of(model), owner);
}
