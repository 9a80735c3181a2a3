/* Cholesky factorization, A = L L^T, in envelope form, for the coarsest level of a multigrid
 * hierarchy. */
#ifndef ARETE_CHOLESKY_H
#define ARETE_CHOLESKY_H

#include "Linear/Matrices/block_csr.h"

typedef struct cholesky {
  int64_t size;
  int right_hand_sides; /* interleaved in the vectors */
  const int32_t *first_column;
  int64_t *row_start; /* entry (i, j) is values[row_start[i] + j] */
  double *values, *work;
} cholesky;

/* Start from all zeros, or from the factor of a matrix with the same sparsity. An unknown whose
 * pivot vanishes is held at 0, so that a semi-definite matrix can be solved. */
bool factorize_blocks(context *ctx, const block_csr *a, cholesky *self);
/* At most so many multiplications does that take. */
double envelope_work(const block_csr *a);
void release_cholesky(context *ctx, cholesky *self);
linear_map cholesky_solver(const cholesky *self);

typedef void factorize_rows_function(cholesky *self, int64_t first, int64_t end);
ISA_DECLARE(factorize_rows_function, factorize_rows);
typedef void substitute_function(const cholesky *self, double *x);
ISA_DECLARE(substitute_function, substitute);

#endif
