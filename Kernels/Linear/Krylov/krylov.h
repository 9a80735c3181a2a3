/* Krylov solves in double, with a preconditioner in float or in double. */
#ifndef ARETE_KRYLOV_H
#define ARETE_KRYLOV_H

#include "Linear/Vectors/halo.h"

typedef enum krylov_method {
  CG,          /* for a symmetric, positive semi-definite matrix */
  BICGSTAB,    /* for any other */
  FLEXIBLE_CG, /* CG with a preconditioner that is not quite symmetric */
  STATIONARY   /* the preconditioner alone, with the best length for each step */
} krylov_method;

typedef struct linear_system {
  linear_map matrix;
  linear_map magnitudes; /* y = |A| |x|, which bounds the rounding error of a residual */
  linear_map preconditioner;
  halo *halo; /* the first two give this rank's part of a product */
  krylov_method method;
  precision inner;
  bool on_device;        /* b and x may be on the host all the same */
  bool cheap_iterations; /* so that a wait for the device would count */
  /* Optional. Asked at each check that finds no convergence; true ends the solve. */
  bool (*gives_up)(context *ctx, void *owner, int iterations, int most_iterations);
  void *owner;
} linear_system;

arete_solver_options solver_defaults(double tolerance);
bool check_solver_options(context *ctx, const arete_solver_options *options);

typedef enum first_guess { FROM_ZERO, FROM_GIVEN_X } first_guess;

/* False on an error only. The report starts from all zeros or from an earlier solve. */
bool solve_iteratively(context *ctx, const linear_system *system, vector b, vector x,
                       first_guess guess, const arete_solver_options *options,
                       arete_convergence *report);

/* The same, for a sequence of solves that share their work vectors. */
typedef struct krylov_state krylov_state;
krylov_state *new_krylov_state(context *ctx, const linear_system *system, int64_t size);
void release_krylov_state(context *ctx, krylov_state *state);
bool solve_with(context *ctx, krylov_state *state, vector b, vector x, first_guess guess,
                const arete_solver_options *options, arete_convergence *report);

/* Call for the solve whose result is used. Warns if it missed the tolerance, and fails if its
 * numbers are not finite; the message ends with `advice`. */
bool report_convergence(context *ctx, const arete_solver_options *options,
                        const arete_convergence *report, const char *advice);

/* The largest eigenvalue of D^-1 A, from below, and at least 1: that of the tridiagonal matrix of
 * a few steps of Lanczos's iteration. */
double estimate_largest_eigenvalue(context *ctx, linear_map matrix, halo *shared,
                                   vector inverse_diagonal);

#endif
