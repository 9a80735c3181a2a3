/* Algebraic multigrid by smoothed aggregation (Vanek, Mandel and Brezina, 1996), for a symmetric
 * matrix that nearly annihilates constants and whose rows each begin with their diagonal entry. */
#ifndef ARETE_AMG_H
#define ARETE_AMG_H

#include "Linear/cholesky.h"
#include "Linear/multigrid.h"
#include "Linear/sliced.h"

typedef struct amg {
  multigrid multigrid;
  sliced matrix[MAXIMUM_LEVELS], prolongation[MAXIMUM_LEVELS], restriction[MAXIMUM_LEVELS];
  cholesky coarsest;
} amg;

/* `self` must stay where it is. */
bool build_amg(context *ctx, const csr *matrix, amg *self);
void release_amg(context *ctx, amg *self);

#endif
