/* The linear solver that the options ask for, on any model. Its matrix is K + shift. */
#ifndef ARETE_ELASTICITY_SOLVER_H
#define ARETE_ELASTICITY_SOLVER_H

#include "Elasticity/conditions.h"
#include "Linear/direct.h"
#include "Linear/gauss_seidel.h"
#include "Linear/krylov.h"

typedef struct solver {
  const arete_elasticity_options *options;
  const applied_conditions *applied;
  vector shift; /* of each unknown, in double, and 0 in copies; may have no data */
  bool on_device;
  /* Set by a model that turns the system on the device. Its preconditioner then ages, and is built
   * anew only once it is stale; this first brings the model's state to the host. */
  void (*fetch_state)(context *ctx, solid_model *model);
  bool stale;
  int fresh_iterations; /* of the first solve since; 0 before it */
  linear_system system;
  assembly assembled; /* if the solver needs it */
  multigrid multigrid;
  gauss_seidel sweeps[MAXIMUM_LEVELS];
  vector inverse_blocks;
  direct_factor *factor;
  gathering *gathering; /* for the factor, on several ranks */
} solver;

bool check_solver_choice(context *ctx, const arete_solid *solid,
                         const arete_elasticity_options *options);

/* Set the first four fields before. Always pair with release_solver. */
bool prepare_solver(context *ctx, solid_model *model, solver *self);
/* After the elements have turned. */
bool refresh_solver(context *ctx, solid_model *model, solver *self, bool with_preconditioner);
void release_solver(context *ctx, solver *self);

/* For the models: fills `assembled`. */
bool assemble_system(context *ctx, const solid_model *model, solver *self);
/* For the models: gives a level Gauss-Seidel on a stored matrix. */
bool use_gauss_seidel(context *ctx, solver *self, int depth, block_csr *matrix);

static inline bool assembles_finest(const arete_elasticity_options *options) {
  return options->method == ARETE_BLOCK_JACOBI_CG || options->method == ARETE_DIRECT;
}

static inline bool wants_gauss_seidel(const solver *self) {
  return self->options->smoother == ARETE_SMOOTHER_GAUSS_SEIDEL;
}

#endif
