#ifndef ARETE_HARMONIC_MAP_H
#define ARETE_HARMONIC_MAP_H

#include "Parameterization/disk.h"

typedef struct harmonic_problem {
  const triangle_mesh *mesh;
  border_loop border;
  /* Positive weights cannot flip a triangle inside a convex border (Tutte's theorem). */
  bool positive_weights;
  arete_solver_options solver;
} harmonic_problem;

/* Fills uv, two floats a vertex. */
bool solve_harmonic_map(context *ctx, const harmonic_problem *problem, float *uv,
                        arete_convergence *report);

#endif
