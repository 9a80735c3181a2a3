/* Compressed sparse rows. The columns of a row stand in any order. */
#ifndef ARETE_CSR_H
#define ARETE_CSR_H

#include "Linear/vector.h"

typedef struct csr {
  int32_t rows, columns;
  int64_t *start; /* [rows + 1] */
  int32_t *column;
  double *value;
  float *narrow_value; /* after narrow_csr */
} csr;

/* Build a matrix in three steps: begin; put each row's length into start[row] and finish; fill. */
bool begin_csr(context *ctx, csr *self, int32_t rows, int32_t columns);
bool finish_csr_lengths(context *ctx, csr *self);
void release_csr(context *ctx, csr *self);

bool narrow_csr(context *ctx, csr *self);
bool transpose_csr(context *ctx, const csr *a, csr *result);
bool multiply_csr(context *ctx, const csr *a, const csr *b, csr *result);

/* These act on two interleaved vectors at once, (u0 v0 u1 v1 ...), in one pass over the matrix,
 * in the precision of the vectors. */
linear_map csr_product(const csr *self);
linear_map csr_added_product(const csr *self); /* y += A x, float only */
linear_map csr_magnitudes(const csr *self);    /* y = |A| |x|, double only */

typedef void multiply_pairs_function(const csr *a, vector x, vector y, bool add, int32_t first,
                                     int32_t end);
ISA_DECLARE(multiply_pairs_function, multiply_pairs);

#endif
