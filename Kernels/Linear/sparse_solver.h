/* Any of the methods for a stored matrix: set up once, then solve for any number of loads. It
 * uses the device if the context does. */
#ifndef ARETE_SPARSE_SOLVER_H
#define ARETE_SPARSE_SOLVER_H

#include "Linear/Direct/direct.h"
#include "Linear/Krylov/krylov.h"
#include "Linear/Multigrid/amg.h"

typedef enum sparse_method {
  UNPRECONDITIONED,
  JACOBI,
  ALGEBRAIC_MULTIGRID,
  FACTORIZED
} sparse_method;

typedef struct sparse_solver {
  linear_system system;
  vector inverse_diagonal;
  amg *hierarchy;
  direct_factor *factor;
} sparse_solver;

/* The preconditioner is built from `symmetric`: the matrix itself, or a positive definite one near
 * it. Rows begin with their diagonal entry. `matrix` and `self` must stay where they are.  */
bool prepare_sparse_solver(context *ctx, const csr *matrix, const csr *symmetric,
                           sparse_method method, sparse_solver *self);
void release_sparse_solver(context *ctx, sparse_solver *self);

bool solve_sparse(context *ctx, const sparse_solver *self, vector b, vector x,
                  const arete_solver_options *options, arete_convergence *report);

#endif
