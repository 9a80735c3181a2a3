#include "Linear/sparse_solver.h"
#include "Core/memory.h"
#include "Linear/Krylov/jacobi.h"
#include "Linear/Vectors/placement.h"

bool prepare_sparse_solver(context *ctx, const csr *matrix, const csr *symmetric,
                           sparse_method method, sparse_solver *self) {
  *self = (sparse_solver){.system = {csr_product(matrix), csr_magnitudes(matrix),
                                     no_preconditioner(), NULL, matrix == symmetric ? CG : BICGSTAB,
                                     SINGLE, ctx->device, method <= JACOBI}};
  switch (matrix->rows > 0 ? method : UNPRECONDITIONED) {
  case UNPRECONDITIONED: break;
  case JACOBI:
    self->inverse_diagonal = inverse_diagonal_of(ctx, matrix);
    if (ctx->device)
      move_to_device(ctx, &self->inverse_diagonal);
    self->system.preconditioner = jacobi_preconditioner(&self->inverse_diagonal);
    break;
  case ALGEBRAIC_MULTIGRID:
    self->hierarchy = NEW_ZEROED(ctx, amg, 1);
    if (self->hierarchy && build_amg(ctx, symmetric, self->hierarchy))
      self->system.preconditioner = multigrid_cycle(&self->hierarchy->multigrid);
    break;
  case FACTORIZED:
    self->factor = factorize_directly(ctx, symmetric);
    self->system.preconditioner = direct_solver(self->factor);
    break;
  }
  return !failed(ctx);
}

void release_sparse_solver(context *ctx, sparse_solver *self) {
  release_vector(ctx, self->inverse_diagonal);
  release(ctx, self->factor);
  if (self->hierarchy)
    release_amg(ctx, self->hierarchy);
  release(ctx, self->hierarchy);
}

/* A direct solution is checked, and refined if need be, like any other. */
bool solve_sparse(context *ctx, const sparse_solver *self, vector b, vector x,
                  const arete_solver_options *options, arete_convergence *report) {
  const bool exact = self->factor && self->system.method == CG;
  if (exact)
    apply_map(ctx, self->system.preconditioner, b, x);
  return solve_iteratively(ctx, &self->system, b, x, exact ? FROM_GIVEN_X : FROM_ZERO, options,
                           report);
}
