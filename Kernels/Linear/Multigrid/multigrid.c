#include "Linear/Multigrid/multigrid.h"

/* Chebyshev iteration (Saad, Iterative Methods for Sparse Linear Systems, algorithm 12.1). */
static void apply_polynomial(context *ctx, const multigrid_level *level, bool jacobi, vector b,
                             vector x, bool from_zero) {
  const double upper = level->largest_eigenvalue, lower = upper / level->smoothing_range;
  const double centre = (upper + lower) / 2, radius = (upper - lower) / 2;
  relaxation step = {x, level->update, b, {0}, level->inverse_diagonal, 0, 1 / centre};
  double rho = radius / centre;
  for (int i = 0; i < level->smoothing_steps; i++) {
    if (i > 0 || !from_zero) {
      apply_and_sum(ctx, level->matrix, level->halo, x, level->product);
      step.product = level->product;
    }
    vector_relax(ctx, &step);
    if (jacobi)
      continue;
    const double next_rho = 1 / (2 * centre / radius - rho);
    step.keep = next_rho * rho;
    step.gain = 2 * next_rho / radius;
    rho = next_rho;
  }
}

static void relax_shared(context *ctx, const multigrid_level *level, vector b, vector x,
                         bool from_zero) {
  if (!from_zero)
    apply_and_sum(ctx, level->matrix, level->halo, x, level->product);
  vector_relax(ctx, &(relaxation){x, level->update, b, from_zero ? (vector){0} : level->product,
                                  level->shared_diagonal, 0, 1.5 / level->largest_eigenvalue});
}

static void smooth(context *ctx, const multigrid *self, const multigrid_level *level, vector b,
                   vector x, bool from_zero, bool after) {
  if (!level->sweep.apply)
    apply_polynomial(ctx, level, self->options.smoother == ARETE_SMOOTHER_JACOBI, b, x, from_zero);
  for (int i = 0; level->sweep.apply && i < level->smoothing_steps && !failed(ctx);
       i++, from_zero = false) {
    const bool shared_first = level->sweep.skips_shared && !after;
    if (shared_first)
      relax_shared(ctx, level, b, x, from_zero);
    level->sweep.apply(ctx, level->sweep.self, b, x, from_zero && !shared_first, after);
    if (level->sweep.skips_shared && after)
      relax_shared(ctx, level, b, x, false);
  }
}

/* A cycle over millions of unknowns takes about a second, too long to wait for a stop. */
static bool is_stopped(context *ctx, const multigrid_level *level, vector x) {
  enum { LARGE_LEVEL = 1 << 18 };
  return level->size >= LARGE_LEVEL && !x.device && !keep_going(ctx, 0);
}

static void cycle(context *ctx, const multigrid *self, int depth, vector b, vector x,
                  bool from_zero, bool once) {
  if (depth == self->level_count - 1) {
    apply_map(ctx, self->lu.values ? lu_solver(&self->lu) : cholesky_solver(&self->coarsest), b, x);
    return;
  }
  const multigrid_level *level = &self->levels[depth], *coarse = level + 1;
  if (level->gathering) {
    if (from_zero)
      gather_vector(ctx, level->gathering, b, coarse->b);
    cycle(ctx, self, depth + 1, coarse->b, coarse->x, from_zero, once);
    pick_vector(level->gathering, coarse->x, x);
    return;
  }
  smooth(ctx, self, level, b, x, from_zero, false);
  if (is_stopped(ctx, level, x))
    return;
  apply_and_sum(ctx, level->matrix, level->halo, x, level->product);
  vector_combine(ctx, 1, b, -1, level->product);
  clear_copies(ctx, level->halo, level->product);
  const bool leaves_device = coarse->device_b.device;
  apply_map(ctx, level->restriction, level->product, leaves_device ? coarse->device_b : coarse->b);
  if (leaves_device)
    transfer_vector(ctx, coarse->device_b, coarse->b);
  sum_shared(ctx, coarse->halo, coarse->b);
  const int visits = once || depth + 2 == self->level_count ? 1 : level->coarse_visits;
  for (int visit = 0; visit < visits; visit++)
    cycle(ctx, self, depth + 1, coarse->b, coarse->x, visit == 0,
          once || (visit > 0 && self->options.cycle == ARETE_F_CYCLE));
  if (is_stopped(ctx, level, x))
    return;
  if (leaves_device)
    transfer_vector(ctx, coarse->x, coarse->device_x);
  apply_map(ctx, level->prolongation, leaves_device ? coarse->device_x : coarse->x, x);
  /* Ranks add a row's terms in different orders, and must not drift apart. */
  copy_from_owners(ctx, level->halo, x);
  smooth(ctx, self, level, b, x, false, true);
}

static void apply_cycle(context *ctx, const void *hierarchy, vector b, vector x) {
  const multigrid *self = hierarchy;
  if (x.device && !self->levels[0].product.device)
    apply_on_host(ctx, multigrid_cycle(self), b, x);
  else
    cycle(ctx, self, 0, b, x, true, false);
}

linear_map multigrid_cycle(const multigrid *self) { return (linear_map){apply_cycle, self}; }
