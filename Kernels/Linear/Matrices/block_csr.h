/* Compressed sparse rows of square blocks, for two or three unknowns at each node. */
#ifndef ARETE_BLOCK_CSR_H
#define ARETE_BLOCK_CSR_H

#include "Linear/Matrices/csr.h"

typedef struct block_csr {
  /* With components x components values an entry, row after row, and one more at the end. The rows
   * of a square matrix begin with their diagonal block, and go on by rising columns. */
  csr blocks;
  int components;
  float *narrow; /* the values again, for float vectors; may be NULL */
} block_csr;

static inline double *block_at(const block_csr *self, int64_t entry) {
  return self->blocks.value + entry * self->components * self->components;
}
/* Of a square matrix. A zero stands for an unknown that is constrained. */
static inline double diagonal_entry(const block_csr *self, int64_t unknown) {
  return block_at(self, self->blocks.start[unknown / self->components])[unknown % self->components *
                                                                        (self->components + 1)];
}
static inline int64_t block_count(const block_csr *self) {
  return self->blocks.start[self->blocks.rows];
}

static inline matrix_rows rows_of_blocks(const block_csr *self) {
  return rows_of_csr(&self->blocks, self->components);
}

/* After begin_csr, with each row's length in start[row]. The values are zeros. */
bool finish_block_lengths(context *ctx, block_csr *self);
/* Makes or refreshes the float copy. */
bool narrow_blocks(context *ctx, block_csr *self);
void release_block_csr(context *ctx, block_csr *self);

linear_map block_csr_product(const block_csr *self);
linear_map block_csr_added_product(const block_csr *self); /* y += A x */
linear_map block_csr_magnitudes(const block_csr *self);    /* in double */

typedef void multiply_blocks_function(const block_csr *a, const void *x, void *y, bool add,
                                      int32_t first, int32_t end);
PRECISION_DECLARE(multiply_blocks_function, multiply_blocks);
/* Gauss-Seidel on some rows that are not coupled to each other. */
typedef void relax_blocks_function(const block_csr *a, const void *b, void *x, bool backward,
                                   const int32_t *rows, int32_t count);
PRECISION_DECLARE(relax_blocks_function, relax_blocks);

/* A square product's rows are ordered as block_csr asks; it must have its whole diagonal. */
bool multiply_block_matrices(context *ctx, const block_csr *a, const block_csr *b, bool square,
                             block_csr *result);
/* coarse = P^T A P. Also sets the restriction P^T. */
bool galerkin_product(context *ctx, const block_csr *a, const block_csr *prolongation,
                      block_csr *restriction, block_csr *coarse);

#endif
