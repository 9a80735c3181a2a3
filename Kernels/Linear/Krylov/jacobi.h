/* The preconditioners that need no more than the diagonal. */
#ifndef ARETE_JACOBI_H
#define ARETE_JACOBI_H

#include "Linear/Matrices/block_csr.h"

linear_map no_preconditioner(void);

/* For a matrix whose rows begin with their diagonal entry: one entry for each of its vectors'. */
vector inverse_diagonal_of(context *ctx, const csr *a);
linear_map jacobi_preconditioner(const vector *inverse_diagonal);

vector inverse_point_diagonal_of(context *ctx, const block_csr *a, precision kind);
/* A singular block gives zeros, which hold its unknowns. */
vector inverse_diagonal_blocks_of(context *ctx, const block_csr *a, precision kind);
linear_map block_jacobi_preconditioner(const vector *inverse_blocks);

#endif
