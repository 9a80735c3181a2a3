/* Multigrid for any hierarchy: algebraic or geometric, stored or not. On each level the cycle does
 *
 *     smooth x;  x += P (cycle on the next level for R (b - A x));  smooth x.
 *
 * An operator describes its levels one by one, and build_multigrid does the rest. */
#ifndef ARETE_MULTIGRID_H
#define ARETE_MULTIGRID_H

#include "Linear/Direct/cholesky.h"
#include "Linear/Direct/lu.h"
#include "Linear/Matrices/gathering.h"
#include "Linear/Multigrid/gauss_seidel.h"

enum { MAXIMUM_LEVELS = 48 };
/* A smaller level is quicker in the cache of the CPU than the launches of its kernels. */
enum { FEWEST_DEVICE_UNKNOWNS = 2000 };

/* Lanczos approaches the largest eigenvalue from below. */
static const double eigenvalue_margin = 1.1;

typedef struct multigrid_options {
  precision precision;
  bool on_device; /* the cycle's own vectors are; so are the levels that are large enough */
  arete_cycle cycle;
  arete_smoother smoother;
  int smoothing_steps; /* 0: each level's own */
  /* FEAST's scheme: the operator smooths patch by patch, and the coarsest level gets a dense LU. */
  bool patches;
  precision patch_precision;
} multigrid_options;

/* The coarsest has its size and `stored` only. */
typedef struct multigrid_level {
  int64_t size;
  halo *halo; /* on several ranks */
  /* Such a level needs nothing else. It hands its equations to the next, which is the whole. */
  gathering *gathering;
  linear_map matrix;
  block_csr *stored;         /* the same, for Gauss-Seidel */
  vector inverse_diagonal;   /* 0 for an unknown that is constrained */
  linear_map restriction;    /* to the next level */
  linear_map prolongation;   /* from the next level; adds to its target */
  sweep sweep;               /* optional, in place of Chebyshev's polynomial */
  int smoothing_steps;       /* before, and after */
  double smoothing_range;    /* the polynomial damps down to the largest eigenvalue over this */
  int coarse_visits;         /* 0: by the cycle */
  double largest_eigenvalue; /* of the matrix scaled by its diagonal; 0: estimate it */
  /* The builder's. */
  gauss_seidel colours;
  vector b, x, product, update, shared_diagonal;
  vector device_b, device_x; /* of the first level on the host, below one on the device */
} multigrid_level;

typedef bool level_function(context *ctx, void *self, const multigrid_options *options, int depth,
                            multigrid_level *level);

typedef struct level_source {
  level_function *describe; /* from the finest down, until it gives a coarsest one */
  level_function *fill;     /* optional: sets the entries of levels that keep their structure */
  void *self;
} level_source;

typedef struct multigrid {
  multigrid_options options;
  multigrid_level levels[MAXIMUM_LEVELS];
  int level_count;
  cholesky coarsest;
  dense_lu lu;
} multigrid;

/* Start from all zeros and the options. Call it again when the operator has changed. */
bool build_multigrid(context *ctx, level_source source, multigrid *self);
void release_multigrid(context *ctx, multigrid *self);

/* The cycle needs these, but they take no memory between solves. */
bool allocate_work_vectors(context *ctx, multigrid *self);
void release_work_vectors(context *ctx, multigrid *self);

/* One cycle from zero. But for the F cycle it is symmetric, so it can precondition CG. */
linear_map multigrid_cycle(const multigrid *self);

#endif
