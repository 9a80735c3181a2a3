/* Sparse Cholesky factorization, by CHOLMOD where the build has it. */
#ifndef ARETE_DIRECT_H
#define ARETE_DIRECT_H

#include "Linear/Matrices/block_csr.h"

typedef struct direct_factor direct_factor;

/* Fails in a build without CHOLMOD. */
bool require_direct_solver(context *ctx);

/* Of a symmetric positive definite matrix. It is one of the context's blocks. */
direct_factor *factorize_directly(context *ctx, const csr *a);
/* An unknown with a zero on the diagonal is constrained. */
direct_factor *factorize_blocks_directly(context *ctx, const block_csr *a);
/* x = A^-1 b, for vectors of either precision. */
linear_map direct_solver(const direct_factor *self);

#endif
