/* The one builder of multigrid hierarchies. */
#include "Linear/Krylov/krylov.h"
#include "Linear/Multigrid/multigrid.h"

static bool is_coarsest(const multigrid_level *level) {
  return !level->restriction.apply && !level->gathering;
}

static bool is_on_device(const multigrid *self, int depth) {
  const multigrid_level *level = &self->levels[depth];
  return (depth == 0 ? self->options.on_device : is_on_device(self, depth - 1)) &&
         level->size >= FEWEST_DEVICE_UNKNOWNS && level->restriction.apply;
}

static vector diagonal_of_shared(context *ctx, const multigrid_level *level, bool on_device) {
  const vector all = level->inverse_diagonal;
  vector some = new_vector(ctx, all.size, all.precision);
  for (int64_t i = 0; some.data && i < level->halo->shared.count; i++)
    write_entry(some, level->halo->shared.index[i], read_entry(all, level->halo->shared.index[i]));
  if (on_device)
    move_to_device(ctx, &some);
  return some;
}

static void choose_smoother(context *ctx, const multigrid_options *options, bool on_device,
                            multigrid_level *level) {
  if (options->smoother == ARETE_SMOOTHER_GAUSS_SEIDEL) {
    level->sweep = prepare_gauss_seidel(ctx, level->stored, nodes_in(level->halo), &level->colours);
    level->smoothing_steps = (level->smoothing_steps + 1) / 2;
  }
  if (options->smoothing_steps > 0 && !options->patches)
    level->smoothing_steps = options->smoothing_steps;
  if (options->smoother == ARETE_SMOOTHER_JACOBI)
    level->smoothing_range = 3;
  if (level->coarse_visits == 0)
    level->coarse_visits = options->cycle == ARETE_V_CYCLE ? 1 : 2;
  if (failed(ctx) || (level->sweep.apply && !level->sweep.skips_shared))
    return;
  if (level->sweep.skips_shared)
    level->shared_diagonal = diagonal_of_shared(ctx, level, on_device);
  else if (on_device)
    move_to_device(ctx, &level->inverse_diagonal);
  if (level->largest_eigenvalue == 0)
    level->largest_eigenvalue =
        eigenvalue_margin *
        estimate_largest_eigenvalue(ctx, level->matrix, level->halo, level->inverse_diagonal);
}

bool build_multigrid(context *ctx, level_source source, multigrid *self) {
  const multigrid_options *options = &self->options;
  const bool anew = self->level_count == 0 || !source.fill;
  if (anew)
    release_multigrid(ctx, self);
  for (int depth = 0; anew && (depth == 0 || !is_coarsest(&self->levels[depth - 1])); depth++)
    if (!source.describe(ctx, source.self, options, depth, &self->levels[self->level_count++]))
      return false;
  for (int depth = 0; source.fill && depth < self->level_count; depth++)
    if (!source.fill(ctx, source.self, options, depth, &self->levels[depth]))
      return false;
  const block_csr *coarsest = self->levels[self->level_count - 1].stored;
  if (!(options->patches ? factorize_blocks_lu(ctx, coarsest, &self->lu,
                                               "Check the supports, or set Solver to Multigrid CG.")
                         : factorize_blocks(ctx, coarsest, &self->coarsest)))
    return false;
  for (int depth = 0; anew && depth < self->level_count; depth++)
    if (self->levels[depth].restriction.apply)
      choose_smoother(ctx, options, is_on_device(self, depth), &self->levels[depth]);
  return keep_going(ctx, 1);
}

bool allocate_work_vectors(context *ctx, multigrid *self) {
  const precision kind = self->options.precision;
  for (int depth = has_entries(self->levels[0].product) ? self->level_count : 0;
       depth < self->level_count; depth++) {
    multigrid_level *level = &self->levels[depth];
    const bool there = is_on_device(self, depth);
    if (depth > 0) {
      level->b = new_vector_on(ctx, there, level->size, kind);
      level->x = new_vector_on(ctx, there, level->size, kind);
    }
    if (depth > 0 && is_on_device(self, depth - 1) && !there) {
      level->device_b = new_vector_on(ctx, true, level->size, kind);
      level->device_x = new_vector_on(ctx, true, level->size, kind);
    }
    if (!is_coarsest(level))
      level->product = new_vector_on(ctx, there, level->size, kind);
    if (level->restriction.apply && (!level->sweep.apply || level->sweep.skips_shared))
      level->update = new_vector_on(ctx, there, level->size, kind);
  }
  return !failed(ctx);
}

void release_work_vectors(context *ctx, multigrid *self) {
  for (multigrid_level *level = self->levels; level < self->levels + self->level_count; level++) {
    RELEASE_VECTORS(ctx, level->b, level->x, level->product, level->update, level->device_b,
                    level->device_x);
    level->b = level->x = level->product = level->update = level->device_b = level->device_x =
        (vector){0};
  }
}

void release_multigrid(context *ctx, multigrid *self) {
  release_work_vectors(ctx, self);
  for (; self->level_count > 0; self->levels[self->level_count] = (multigrid_level){0}) {
    multigrid_level *level = &self->levels[--self->level_count];
    RELEASE_VECTORS(ctx, level->inverse_diagonal, level->shared_diagonal);
    release_colours(ctx, &level->colours);
    release_gathering(ctx, level->gathering);
  }
  release_cholesky(ctx, &self->coarsest);
  release_lu(ctx, &self->lu);
}
