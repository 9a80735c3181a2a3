/* The multigrid cycle, for any hierarchy: algebraic or geometric, stored or not. */
#ifndef ARETE_MULTIGRID_H
#define ARETE_MULTIGRID_H

#include "Linear/gathering.h"

enum { MAXIMUM_LEVELS = 48 };
/* A smaller level is quicker in the cache of the CPU than the launches of its kernels. */
enum { FEWEST_DEVICE_UNKNOWNS = 2000 };

/* Lanczos approaches the largest eigenvalue from below. */
static const double eigenvalue_margin = 1.1;

/* One step of a smoother that needs more than the product and the diagonal. */
typedef struct sweep {
  void (*apply)(context *ctx, const void *self, vector b, vector x, bool from_zero, bool backward);
  const void *self;
  bool skips_shared; /* Jacobi's method then takes the nodes between ranks */
} sweep;

typedef struct multigrid_level {
  int64_t size;
  halo *halo; /* on several ranks */
  /* Such a level needs nothing else. It hands its equations to the next, which is the whole. */
  gathering *gathering;
  linear_map matrix;
  vector inverse_diagonal;   /* 0 for an unknown that is held */
  linear_map restriction;    /* to the next level */
  linear_map prolongation;   /* from the next level; adds to its target */
  sweep sweep;               /* optional, in place of Chebyshev's polynomial */
  int smoothing_steps;       /* before, and after */
  double smoothing_range;    /* the polynomial damps down to the largest eigenvalue over this */
  int coarse_visits;         /* 1 for a V cycle, 2 for a W cycle */
  double largest_eigenvalue; /* of the matrix scaled by its diagonal; 0: estimate it */
  vector b, x, product, update, shared_diagonal;
  vector device_b, device_x; /* of the first level on the host, below one on the device */
} multigrid_level;

typedef struct multigrid {
  multigrid_level levels[MAXIMUM_LEVELS]; /* the last needs its size only */
  int level_count;
  linear_map coarsest_solver;
  precision precision;
  bool on_device; /* the cycle's own vectors are; so are the levels that are large enough */
  bool f_cycle;   /* a second visit is a V cycle */
  bool jacobi;    /* repeats the polynomial of degree 1 */
} multigrid;

/* Call once the levels are described. */
bool prepare_multigrid(context *ctx, multigrid *self);
void release_multigrid(context *ctx, multigrid *self);
/* One cycle from zero. But for the F cycle it is symmetric, so it can precondition CG. */
linear_map multigrid_cycle(const multigrid *self);

#endif
