/* The multigrid cycle, in float, for any hierarchy: algebraic or geometric, stored or not. */
#ifndef ARETE_MULTIGRID_H
#define ARETE_MULTIGRID_H

#include "Linear/vector.h"

enum { MAXIMUM_LEVELS = 48 };

typedef struct multigrid_level {
  int64_t size;
  linear_map matrix;
  vector inverse_diagonal;   /* 0 for an unknown that is held */
  linear_map restriction;    /* to the next level */
  linear_map prolongation;   /* from the next level; adds to its target */
  int smoothing_steps;       /* the degree of the Chebyshev polynomial, before and after */
  double smoothing_range;    /* it damps the eigenvalues down to the largest over this */
  int coarse_visits;         /* 1 for a V cycle, 2 for a W cycle */
  double largest_eigenvalue; /* of the matrix scaled by its diagonal; 0: estimate it */
  vector b, x, product, update;
} multigrid_level;

typedef struct multigrid {
  multigrid_level levels[MAXIMUM_LEVELS]; /* the last needs its size only */
  int level_count;
  linear_map coarsest_solver;
} multigrid;

/* Call once the levels are described. */
bool prepare_multigrid(context *ctx, multigrid *self);
void release_multigrid(context *ctx, multigrid *self);
/* One cycle from zero: symmetric, so it can precondition CG. */
linear_map multigrid_cycle(const multigrid *self);

#endif
