/* A model with its conditions and its solver, and what an analysis of it leaves. */
#ifndef ARETE_PROBLEM_H
#define ARETE_PROBLEM_H

#include "Elasticity/free_motions.h"
#include "Elasticity/solver.h"

typedef struct problem {
  arete_elasticity_options options;
  struct spread_solid *spread; /* on several ranks */
  solid_model *model;
  applied_conditions applied;
  free_motions unheld;
  solver solver;
  struct time_stepper *stepper;
} problem;

typedef struct outcome {
  vector displacement; /* on the host */
  double *held_forces; /* that act on the held unknowns, in the order of their list */
  double load_share;   /* how far the loads have risen */
  double strain_energy, kinetic_energy;
  arete_convergence convergence;
} outcome;

/* A displacement, a force or the like, where the model works with it. */
static inline vector new_state(context *ctx, const problem *self) {
  return new_vector_on(ctx, self->solver.on_device && self->model->has_device_forces,
                       unknown_count(self->model), DOUBLE);
}

bool solve_statics(context *ctx, problem *self, outcome *result);
/* The problem keeps what later calls need, and the outcome's arrays but for the convergence's. */
bool follow_motion(context *ctx, problem *self, int frame, outcome *result);

#endif
