/* The greatest eigenvalues of B x = value K x, where K is positive definite and B symmetric. With a
 * stiffness for K, they are the inverses of the lowest squared frequencies or buckling loads. */
#ifndef ARETE_LOBPCG_H
#define ARETE_LOBPCG_H

#include "Linear/Vectors/halo.h"

enum { MOST_EIGENPAIRS = 100 };

/* Its maps take vectors in double, and give whole products on several ranks too. */
typedef struct eigenproblem {
  int64_t size;
  halo *halo;
  linear_map k, b;
  linear_map preconditioner; /* for K */
  linear_map mass;           /* turns noise into a load that the first guesses follow from */
  /* Hears how often the preconditioner was applied, and tells whether it is exact from now on. */
  bool (*is_exact)(context *ctx, void *owner, int applications);
  void *owner;
  bool is_indefinite;  /* B */
  double least_wanted; /* values above it are sought even beside far larger negative ones */
  bool on_device;      /* the vectors are, until the end */
} eigenproblem;

typedef struct eigenpairs {
  /* The first `found` are those that were wanted, as far as they are clearly above 0. The others
   * are estimates of the next ones. */
  int found, count;
  double *values;  /* falling */
  vector *vectors; /* orthonormal in K; on the host */
  double least;    /* an upper bound of the least eigenvalue */
  double floor;    /* values below it count as none */
} eigenpairs;

double bytes_for_eigenpairs(int64_t size, int wanted, bool is_indefinite);

/* The tolerance is on the relative error of the values. False on an error only. */
bool find_eigenpairs(context *ctx, const eigenproblem *problem, int wanted,
                     const arete_solver_options *options, eigenpairs *result,
                     arete_convergence *report);
void release_eigenpairs(context *ctx, const eigenpairs *self);

#endif
