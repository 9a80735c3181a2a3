/* Compressed sparse rows. The columns of a row stand in any order, and may repeat. */
#ifndef ARETE_CSR_H
#define ARETE_CSR_H

#include "Linear/Matrices/device_matrix.h"

typedef struct csr {
  int32_t rows, columns;
  int sides;      /* 1, or 2 to act on two interleaved vectors (u0 v0 u1 v1 ...) in one pass */
  int64_t *start; /* [rows + 1] */
  int32_t *column;
  double *value;
  device_block *copies[2]; /* see device_matrix.h */
} csr;

/* Build a matrix in three steps: begin; put each row's length into start[row] and finish; fill. */
bool begin_csr(context *ctx, csr *self, int32_t rows, int32_t columns);
bool finish_csr_lengths(context *ctx, csr *self);
void release_csr(context *ctx, csr *self);

bool transpose_csr(context *ctx, const csr *a, csr *result);
bool multiply_csr(context *ctx, const csr *a, const csr *b, csr *result);
/* Their first steps. Entry i of the transpose is entry source[i] of `a`; it gets no values. */
bool transpose_sparsity(context *ctx, const csr *a, csr *result, int32_t **source);
bool begin_product(context *ctx, const csr *a, const csr *b, csr *result);

/* Splits the rows into parts of equal work. */
int32_t first_row_of_part(const csr *a, int part, int parts);

/* For double vectors. */
linear_map csr_product(const csr *self);
linear_map csr_magnitudes(const csr *self); /* y = |A| |x| */

typedef void multiply_rows_function(const csr *a, vector x, vector y, int32_t first, int32_t end);
ISA_DECLARE(multiply_rows_function, multiply_rows);

#endif
