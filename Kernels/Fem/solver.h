/* The linear solver that the user asks for, on any operator. It is set up once, and then solves for
 * any number of loads. It decides on the device, and on the method where that is left open. */
#ifndef ARETE_SOLVER_H
#define ARETE_SOLVER_H

#include "Fem/last_resort.h"
#include "Linear/Direct/direct.h"
#include "Linear/Krylov/krylov.h"

typedef struct solver_choice {
  arete_elasticity_method method;
  arete_cycle cycle;
  arete_smoother smoother;
  int smoothing_steps;
  arete_precision precision;
} solver_choice;

typedef struct solver {
  fem_operator *a;
  solver_choice choice;
  bool may_fall_back, has_fallen_back; /* to CG, from a method that the user did not choose */
  bool on_device;
  linear_system system;
  krylov_state *krylov;
  multigrid multigrid;
  vector inverse_blocks;
  direct_factor *factor;
  gathering *gathering;     /* for the factor, on several ranks */
  last_resort *last_resort; /* where the method is left open */
  bool factorizes;          /* with that, from now on */
  /* Of a preconditioner that ages. */
  bool used, stale;
  int fresh_iterations; /* of the first solve since it was built; 0 before that */
  /* For single steps: into and out of the preconditioner, and the constrained unknowns. */
  vector staged[2];
  listed_entries fixed;
} solver;

bool check_solver_choice(context *ctx, const solver_choice *choice, bool may_have_patches);

static inline bool needs_assembly(const solver_choice *choice) {
  return choice->method == ARETE_BLOCK_JACOBI_CG || choice->method == ARETE_DIRECT;
}

/* Prepares the operator too. `self` starts as all zeros, and must stay where it is. A second call
 * undoes a fall-back. */
bool prepare_solver(context *ctx, fem_operator *a, solver_choice choice, solver *self);

/* At the start of a later call, and at the end of each, which frees the work vectors. */
bool resume_solver(context *ctx, const solver *self);
void suspend_solver(context *ctx, solver *self);

/* After the rotations have changed. */
bool update_solver(context *ctx, solver *self, bool with_preconditioner);

/* From the next update on, no earlier solve has an effect. */
static inline void restart_solver(solver *self) { self->stale = self->a->ages && self->used; }

/* The steps of a sequence from one restart to the next, so that restarts cost little. */
static inline int restart_interval(const solver *self) { return self->a->ages ? 16 : 1; }

/* From x = 0. False on an error only. */
bool solve_linear_system(context *ctx, solver *self, vector b, vector x,
                         const arete_solver_options *options, arete_convergence *report);

/* Single steps, for a method of the caller's own. They take vectors in double, where the solver
 * iterates at first, with nothing along the constraints, and give whole ones on several ranks too.
 */
bool iterates_on_device(const solver *self);
/* keep_free, for such a vector. */
void keep_free_anywhere(context *ctx, solver *self, vector v);
linear_map matrix_of_solver(solver *self);
linear_map preconditioner_of_solver(solver *self);
/* Whether the preconditioner holds an unknown at 0 that may not be free of stiffness. */
bool may_be_singular(context *ctx, const solver *self);
/* Changes to a factorization if that has become the cheaper way, after so many uses of the
 * preconditioner. Returns whether it is one. */
bool review_preconditioner(context *ctx, solver *self, int uses);

#endif
