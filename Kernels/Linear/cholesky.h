/* Cholesky factorization in envelope form, for the coarsest level of a multigrid hierarchy. */
#ifndef ARETE_CHOLESKY_H
#define ARETE_CHOLESKY_H

#include "Linear/block_csr.h"

typedef struct cholesky {
  int64_t size;
  int right_hand_sides; /* interleaved in the vectors */
  const int32_t *first_column;
  int64_t *row_start; /* entry (i, j) is values[row_start[i] + j] */
  double *values, *work;
} cholesky;

/* Row i may hold the columns first_column[i] to i. The values start as zeros. */
bool create_envelope(context *ctx, cholesky *self, const int32_t *first_column, int64_t size,
                     int right_hand_sides);

/* Entries above the diagonal are passed over. */
static inline void add_to_envelope(cholesky *self, int64_t row, int64_t column, double value) {
  if (column <= row)
    self->values[self->row_start[row] + column] += value;
}

/* An unknown whose pivot vanishes is held at 0, so that a semi-definite matrix can be solved. */
bool factorize(context *ctx, cholesky *self);
/* All steps at once. Start from all zeros, or from the factor of a matrix with the same sparsity.
 */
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
