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

enum { MOST_LU_UNKNOWNS = 3000, FEWEST_SPREAD_UNKNOWNS = 3000, FEWEST_UNKNOWNS_A_RANK = 48 };

typedef struct stored_levels {
  block_csr coarse[MAXIMUM_LEVELS], prolongation[MAXIMUM_LEVELS], restriction[MAXIMUM_LEVELS];
  halo *of_aggregates[MAXIMUM_LEVELS];
  cholesky coarsest;
  dense_lu lu;
} stored_levels;

/* The level that is being added. */
typedef struct descent {
  int depth, mesh; /* the mesh is negative below the first */
  block_csr *matrix;
  halo *shared;
  smooth_modes modes;
  bool lu;
  double budget; /* for the factorization */
} descent;

/* A coarse unknown is held where the fine one at its place is. */
static bool interpolate_blocks(context *ctx, const mesh_level *fine, const block_csr *a,
                               vector inverse_diagonal, block_csr *p) {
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
        if (read_entry(inverse_diagonal, width * row + k) > 0 &&
            read_entry(inverse_diagonal, width * same + k) > 0)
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
  sum_shared(ctx, level->halo, level->inverse_diagonal);
  level->smoothing_steps = depth == 0 ? 3 : 4;
  level->smoothing_range = depth == 0 ? 15 : 30;
  if (!failed(ctx))
    level->largest_eigenvalue =
        eigenvalue_margin *
        estimate_largest_eigenvalue(ctx, level->matrix, level->halo, level->inverse_diagonal);
  return !failed(ctx) && (!wants_gauss_seidel(owner) || use_gauss_seidel(ctx, owner, depth, a));
}

static bool coarsen(context *ctx, const mesh_model *model, solver *owner, descent *at) {
  stored_levels *self = model->stored;
  multigrid_level *level = &owner->multigrid.levels[at->depth];
  const block_csr *a = at->matrix;
  block_csr *p = &self->prolongation[at->depth], *r = &self->restriction[at->depth];
  if (!(at->mesh > 0
            ? interpolate_blocks(ctx, &model->levels[at->mesh], a, level->inverse_diagonal, p)
            : aggregate_blocks(ctx, a, level->largest_eigenvalue, &at->modes, &at->shared, p)))
    return false;
  if (at->mesh-- > 0)
    at->shared = model->levels[at->mesh].halo;
  else
    self->of_aggregates[at->depth] = at->shared;
  at->matrix = &self->coarse[at->depth++];
  level->prolongation = block_csr_added_product(p);
  level->restriction = block_csr_product(r);
  return galerkin_product(ctx, a, p, r, at->matrix) &&
         move_diagonal_to_owners(ctx, at->shared, at->matrix) &&
         (owner->system.inner == DOUBLE || (narrow_blocks(ctx, p) && narrow_blocks(ctx, r)));
}

static bool solves_directly(const descent *at, const block_csr *a) {
  return at->lu ? (int64_t)a->width * a->blocks.rows <= MOST_LU_UNKNOWNS
                : envelope_work(a) <= at->budget;
}

/* Every rank takes all of a level that is small, or that it can then solve directly. */
static bool gather_if_small(context *ctx, const mesh_model *model, solver *owner, descent *at) {
  const int64_t total = total_size(at->shared, 0), width = at->matrix->width;
  const bool small =
      at->mesh <= 0 &&
      total <= max64(FEWEST_SPREAD_UNKNOWNS, (int64_t)FEWEST_UNKNOWNS_A_RANK * rank_count(ctx));
  if (!small && (at->lu || reduced(ctx, envelope_work(at->matrix), ARETE_SUM) > at->budget))
    return !failed(ctx);
  gathering *nodes = new_gathering(ctx, at->shared->nodes);
  block_csr *whole = &model->stored->coarse[at->depth];
  if (!nodes || !gather_blocks(ctx, nodes, at->matrix, whole))
    return false;
  if (!small && !solves_directly(at, whole)) {
    release_block_csr(ctx, whole);
    release_gathering(ctx, nodes);
    return true;
  }
  const int64_t size = width * at->matrix->blocks.rows;
  owner->multigrid.levels[at->depth++] =
      (multigrid_level){.size = size, .halo = at->shared, .gathering = nodes};
  if (at->modes.values) {
    const vector modes = new_vector(ctx, 2 * width * total, DOUBLE);
    gather_vector(ctx, nodes, (vector){at->modes.values, 2 * width * size, DOUBLE, NULL}, modes);
    release(ctx, at->modes.values);
    at->modes.values = modes.data;
  }
  at->matrix = whole;
  at->shared = NULL;
  return !failed(ctx);
}

static bool add_stored_levels(context *ctx, const mesh_model *model, solver *owner, int depth,
                              block_csr *a) {
  stored_levels *self = model->stored;
  multigrid *cycle = &owner->multigrid;
  const double unknowns = (double)total_size(model->base.halo, unknown_count(&model->base));
  descent at = {.depth = depth,
                .mesh = model->level_count - 1 - depth,
                .matrix = a,
                .shared = model->levels[model->level_count - 1 - depth].halo,
                .lu = model->quads && model->quads[1].patches,
                .budget = (model->base.corotational ? 2e6 : 3e7) +
                          200 * unknowns * lesser(1, 2.0 / rank_count(ctx))};
  for (;;) {
    if ((at.mesh == 0 && !find_rigid_motions(ctx, model, &at.modes)) ||
        (at.shared && !gather_if_small(ctx, model, owner, &at)))
      return false;
    cycle->levels[at.depth].size = (int64_t)at.matrix->width * at.matrix->blocks.rows;
    cycle->levels[at.depth].halo = at.shared;
    cycle->level_count = at.depth + 1;
    if (at.shared && at.depth + 3 >= MAXIMUM_LEVELS)
      return refuse(ctx, "The mesh cannot be coarsened on so many ranks. Use fewer ranks.");
    if (!at.shared && (at.depth + 1 == MAXIMUM_LEVELS || solves_directly(&at, at.matrix)))
      break;
    if (!describe_level(ctx, owner, at.depth, at.matrix) || !coarsen(ctx, model, owner, &at))
      return false;
  }
  release(ctx, at.modes.values);
  cycle->coarsest_solver = at.lu ? lu_solver(&self->lu) : cholesky_solver(&self->coarsest);
  return at.lu ? factorize_blocks_lu(ctx, at.matrix, &self->lu,
                                     "Check the supports, or set Solver to Multigrid CG.")
               : factorize_blocks(ctx, at.matrix, &self->coarsest);
}

static void release_stored_levels(context *ctx, stored_levels *self) {
  for (int depth = 0; depth < MAXIMUM_LEVELS; depth++) {
    release_block_csr(ctx, &self->coarse[depth]);
    release_block_csr(ctx, &self->prolongation[depth]);
    release_block_csr(ctx, &self->restriction[depth]);
    release_halo(ctx, self->of_aggregates[depth]);
    self->of_aggregates[depth] = NULL;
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
