/* Solves the equations of one step of load or of time:
 *
 *     load - F(u) - D (u - before) = 0, with u prescribed where it is constrained.
 *
 * F is the inner force of a force_blend, and D the operator's diagonal. All vectors are states. */
#ifndef ARETE_EQUILIBRIUM_H
#define ARETE_EQUILIBRIUM_H

#include "Elasticity/model.h"
#include "Linear/Krylov/anderson.h"

typedef struct step_equations {
  vector load, before;
  double old_strain, old_rotation;
  double load_share; /* of the prescribed displacements */
  double reference;  /* the size that the residual is relative to */
} step_equations;

typedef struct equilibrium {
  elastic_model *model;
  anderson accelerator;
  vector residual, change, scratch;
  number sum;
  held_entries constrained;
  double *constrained_values;   /* scratch */
  double *constrained_residual; /* see held_count */
  double static_reference;
  /* Of the steps since the last take_report. */
  arete_convergence report;
  list check_iterations, check_residuals;
  int previous_iterations; /* of the last linear solve */
} equilibrium;

/* At rest, with the model's loads as a state. */
bool prepare_equilibrium(context *ctx, elastic_model *model, equilibrium *self);
/* Sets the static reference for the loads that the model now has, and leaves no rotations. */
bool measure_loads(context *ctx, equilibrium *self);
void release_equilibrium(context *ctx, const equilibrium *self);

/* u starts as a guess that has the constrained values of `before`. False on an error only. */
bool find_equilibrium(context *ctx, equilibrium *self, const step_equations *step, vector u);

arete_convergence take_report(context *ctx, equilibrium *self);

double length_of(context *ctx, const equilibrium *self, vector v);

#endif
