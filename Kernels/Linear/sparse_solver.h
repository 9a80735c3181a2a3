/* Any of the methods for a stored matrix. It uses the device if the context does. */
#ifndef ARETE_SPARSE_SOLVER_H
#define ARETE_SPARSE_SOLVER_H

#include "Linear/Krylov/krylov.h"
#include "Linear/Matrices/csr.h"

typedef enum sparse_method {
  UNPRECONDITIONED,
  JACOBI,
  ALGEBRAIC_MULTIGRID,
  FACTORIZED
} sparse_method;

/* The preconditioner is built from `symmetric`: the matrix itself, or a positive definite one near
 * it. Rows begin with their diagonal entry. */
bool solve_sparse(context *ctx, const csr *matrix, const csr *symmetric, sparse_method method,
                  vector b, vector x, const arete_solver_options *options,
                  arete_convergence *report);

#endif
