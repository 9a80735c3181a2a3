/* A model with its conditions and its solver, and what an analysis of it leaves. */
#ifndef ARETE_PROBLEM_H
#define ARETE_PROBLEM_H

#include "Elasticity/free_motions.h"
#include "Elasticity/solver.h"

typedef struct problem {
  arete_elasticity_options options;
  solid_model *model;
  applied_conditions applied;
  free_motions unheld;
  solver solver;
  struct time_stepper *stepper;
} problem;

typedef struct outcome {
  vector displacement;
  double *held_forces; /* that act on the held unknowns, in the order of their list */
  double load_share;   /* how far the loads have risen */
  double strain_energy, kinetic_energy;
  arete_convergence convergence;
} outcome;

bool solve_statics(context *ctx, problem *self, outcome *result);
/* The problem keeps what later calls need, and the outcome's arrays but for the convergence's. */
bool follow_motion(context *ctx, problem *self, int frame, outcome *result);

#endif
