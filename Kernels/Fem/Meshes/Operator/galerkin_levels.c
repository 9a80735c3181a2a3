/* Each level's matrix is P^T A P. See aggregation.h for the P below the first mesh. */
#include "Fem/Meshes/Operator/mesh_operator.h"
#include "Linear/Krylov/jacobi.h"
#include "Linear/Krylov/krylov.h"

enum { MOST_LU_UNKNOWNS = 3000, FEWEST_SPREAD_UNKNOWNS = 3000, FEWEST_UNKNOWNS_A_RANK = 48 };

/* A coarse unknown is constrained where the fine one at its place is. */
static bool interpolate_blocks(context *ctx, const mesh_level *fine, const block_csr *a,
                               vector inverse_diagonal, block_csr *p) {
  const interpolation *weights = &fine->from_coarser;
  const int64_t components = a->components;
  *p = (block_csr){.components = a->components};
  if (!begin_csr(ctx, &p->blocks, weights->rows, weights->columns))
    return false;
  FOR_EACH_ITEM (ctx, weights->rows, row)
    p->blocks.start[row] = weights->start[row + 1] - weights->start[row];
  if (!finish_block_lengths(ctx, p))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < weights->rows; row++)
    for (int32_t at = weights->start[row]; at < weights->start[row + 1]; at++) {
      const int32_t same = fine->node_of_coarser[p->blocks.column[at] = weights->column[at]];
      for (int64_t k = 0; k < components; k++)
        if (read_entry(inverse_diagonal, components * row + k) > 0 &&
            read_entry(inverse_diagonal, components * same + k) > 0)
          block_at(p, at)[k * (components + 1)] = weights->weight[at];
    }
  return true;
}

/* Of the first level's nodes, where they now are. */
static bool find_rigid_modes(context *ctx, const mesh_space *space, const double *displacement,
                             smooth_modes *modes) {
  const int64_t components = space->base.components, count = space->levels[0].elements.node_count;
  *modes = (smooth_modes){1, NEW_ZEROED(ctx, double, 2 * components * components * count)};
  if (!modes->values)
    return false;
  FOR_EACH_ITEM (ctx, count, node) {
    vec3 x = space->levels[0].position[node];
    if (displacement)
      x = add_scaled3(
          x, 1 / space->base.unit,
          node_vector(displacement, space->base.components, finest_node(space, 0, (int32_t)node)));
    const vec3 rotated[3] = {make3(-x.y, x.x, 0), make3(0, -x.z, x.y), make3(x.z, 0, -x.x)};
    for (int64_t axis = 0; axis < components; axis++) {
      double *own = modes->values + (components * node + axis) * 2 * components;
      own[axis] = 1;
      for (int about = 0; about < (components == 3 ? 3 : 1); about++)
        own[components + about] = rotated[about].at[axis];
    }
  }
  return true;
}

static bool set_smoothing(context *ctx, precision inner, int depth, multigrid_level *level) {
  if (inner == SINGLE && !narrow_blocks(ctx, level->stored))
    return false;
  level->matrix = block_csr_product(level->stored);
  level->inverse_diagonal = inverse_point_diagonal_of(ctx, level->stored, inner);
  sum_shared(ctx, level->halo, level->inverse_diagonal);
  level->smoothing_steps = depth == 0 ? 3 : 4;
  level->smoothing_range = depth == 0 ? 15 : 30;
  if (!failed(ctx))
    level->largest_eigenvalue =
        eigenvalue_margin *
        estimate_largest_eigenvalue(ctx, level->matrix, level->halo, level->inverse_diagonal);
  return !failed(ctx);
}

static bool coarsen(context *ctx, galerkin_levels *self, precision inner, int depth,
                    multigrid_level *level) {
  const block_csr *a = self->matrix;
  block_csr *p = &self->prolongation[depth], *r = &self->restriction[depth];
  if (!(self->mesh > 0
            ? interpolate_blocks(ctx, &self->space->levels[self->mesh], a, level->inverse_diagonal,
                                 p)
            : aggregate_blocks(ctx, a, level->largest_eigenvalue, &self->modes, &self->shared, p)))
    return false;
  if (self->mesh-- > 0)
    self->shared = self->space->levels[self->mesh].halo;
  else
    self->of_aggregates[depth] = self->shared;
  self->matrix = &self->coarse[depth];
  level->prolongation = block_csr_added_product(p);
  level->restriction = block_csr_product(r);
  return galerkin_product(ctx, a, p, r, self->matrix) &&
         move_diagonal_to_owners(ctx, self->shared, self->matrix) &&
         (inner == DOUBLE || (narrow_blocks(ctx, p) && narrow_blocks(ctx, r)));
}

static bool solves_directly(const galerkin_levels *self, bool lu, const block_csr *a) {
  return lu ? (int64_t)a->components * a->blocks.rows <= MOST_LU_UNKNOWNS
            : envelope_work(a, self->budget) <= self->budget;
}

/* Every rank takes all of a level that is small, or that it can then solve directly. */
static bool gather_if_small(context *ctx, galerkin_levels *self, bool lu, int depth,
                            multigrid_level *level) {
  const int64_t total = total_size(self->shared, 0), components = self->matrix->components;
  const bool small =
      self->mesh <= 0 &&
      total <= max64(FEWEST_SPREAD_UNKNOWNS, (int64_t)FEWEST_UNKNOWNS_A_RANK * rank_count(ctx));
  if (!small &&
      (lu || reduced(ctx, envelope_work(self->matrix, self->budget), ARETE_SUM) > self->budget))
    return !failed(ctx);
  gathering *nodes = new_gathering(ctx, self->shared->nodes);
  block_csr *whole = &self->coarse[depth];
  if (!nodes || !gather_blocks(ctx, nodes, self->matrix, whole))
    return false;
  if (!small && !solves_directly(self, lu, whole)) {
    release_block_csr(ctx, whole);
    release_gathering(ctx, nodes);
    return true;
  }
  level->gathering = nodes;
  if (self->modes.values) {
    const vector modes = new_vector(ctx, 2 * components * total, DOUBLE);
    gather_vector(ctx, nodes,
                  (vector){self->modes.values, 2 * components * level->size, DOUBLE, NULL}, modes);
    release(ctx, self->modes.values);
    self->modes.values = modes.data;
  }
  self->matrix = whole;
  self->shared = NULL;
  return !failed(ctx);
}

bool describe_galerkin_level(context *ctx, void *source, const multigrid_options *options,
                             int depth, multigrid_level *level) {
  galerkin_levels *self = source;
  *level = (multigrid_level){.size = (int64_t)self->matrix->components * self->matrix->blocks.rows,
                             .halo = self->shared,
                             .stored = self->matrix};
  if ((self->mesh == 0 && !self->modes.values &&
       !find_rigid_modes(ctx, self->space, self->displacement, &self->modes)) ||
      (self->shared && !gather_if_small(ctx, self, options->patches, depth, level)))
    return false;
  if (level->gathering)
    return true;
  if (self->shared && depth + 3 >= MAXIMUM_LEVELS)
    return refuse(ctx, "The mesh cannot be coarsened on so many ranks. Use fewer ranks.");
  if (self->shared ||
      (depth + 1 < MAXIMUM_LEVELS && !solves_directly(self, options->patches, self->matrix)))
    return set_smoothing(ctx, options->precision, depth, level) &&
           coarsen(ctx, self, options->precision, depth, level);
  release(ctx, self->modes.values);
  self->modes.values = NULL;
  return true;
}

void begin_galerkin_levels(context *ctx, const fem_operator *a, int mesh, block_csr *matrix,
                           galerkin_levels *self) {
  for (int depth = 0; depth < MAXIMUM_LEVELS; depth++) {
    release_block_csr(ctx, &self->coarse[depth]);
    release_block_csr(ctx, &self->prolongation[depth]);
    release_block_csr(ctx, &self->restriction[depth]);
    release_halo(ctx, self->of_aggregates[depth]);
    self->of_aggregates[depth] = NULL;
  }
  self->space = mesh_of(a->space);
  self->mesh = mesh;
  self->matrix = matrix;
  self->shared = self->space->levels[mesh].halo;
  self->budget = (a->corotational ? 2e6 : 3e7) +
                 200 * (double)total_unknowns(a->space) * lesser(1, 2.0 / rank_count(ctx));
}
