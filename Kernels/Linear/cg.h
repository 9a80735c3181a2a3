#ifndef ARETE_CG_H
#define ARETE_CG_H

#include "Linear/vector.h"

/* A symmetric positive semi-definite system in double, with a preconditioner in float. */
typedef struct linear_system {
  linear_map matrix;
  linear_map magnitudes; /* y = |A| |x|, which bounds the rounding error of a residual */
  linear_map preconditioner;
} linear_system;

bool check_solver_options(context *ctx, const arete_solver_options *options);

/* Conjugate gradients from x = 0. Returns false on an error only; a solve that does not converge
 * warns, ending with `advice`. */
bool solve_by_cg(context *ctx, const linear_system *system, vector b, vector x,
                 const arete_solver_options *options, const char *advice,
                 arete_convergence *report);

#endif
