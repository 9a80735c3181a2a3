/* Solves the equations of one step of load or of time:
 *
 *     load - F(u) - shift (u - before) = 0, with u prescribed where it is held.
 *
 * F is the inner force of a force_blend. Forces are in the model's unit. */
#ifndef ARETE_EQUILIBRIUM_H
#define ARETE_EQUILIBRIUM_H

#include "Core/memory.h"
#include "Elasticity/problem.h"
#include "Linear/anderson.h"
#include "Linear/placement.h"

typedef struct step_equations {
  vector load, before;
  double old_strain, old_turn;
  double load_share; /* of the prescribed displacements */
  double reference;  /* the size that the residual is relative to */
} step_equations;

typedef struct equilibrium {
  problem *problem;
  krylov_state *krylov;
  anderson accelerator;
  vector residual, change, scratch;
  vector force, shift; /* the problem's, where the others are */
  listed_entries held;
  double *held_values; /* scratch */
  number sum;
  double *held_residual; /* in the order of the list of held unknowns */
  double static_reference;

  /* Of the steps since the last take_report. */
  arete_convergence report;
  list check_iterations, check_residuals;
  int previous_iterations; /* of the last linear solve */
} equilibrium;

/* Prepares the problem's solver too. */
bool prepare_equilibrium(context *ctx, problem *task, equilibrium *self);
/* u starts as a guess that has the held values of `before`. False on an error only. */
bool find_equilibrium(context *ctx, equilibrium *self, const step_equations *step, vector u);
arete_convergence take_report(context *ctx, equilibrium *self);

double length_of(context *ctx, const equilibrium *self, vector v);
/* In the world's units. */
double strain_energy_of(context *ctx, equilibrium *self, vector u);

#endif
