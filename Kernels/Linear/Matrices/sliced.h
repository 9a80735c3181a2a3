/* A float copy of a matrix, for fast products. Four rows make a slice, padded with zeros to its
 * longest row and stored column after column: one loop, and one branch, serves all four. */
#ifndef ARETE_SLICED_H
#define ARETE_SLICED_H

#include "Linear/Matrices/csr.h"

enum { SLICE_ROWS = 4 };

typedef struct sliced {
  csr slices; /* a row for each slice, an entry for each four columns and values; no double values
               */
  float *value;
} sliced;

bool slice_csr(context *ctx, const csr *a, sliced *self);
void release_sliced(context *ctx, sliced *self);

/* These write zeros into the padding of y. */
linear_map sliced_product(const sliced *self);
linear_map sliced_added_product(const sliced *self); /* y += A x */

typedef void multiply_slices_function(const sliced *a, const float *x, float *y, bool add,
                                      int32_t first, int32_t end);
ISA_DECLARE(multiply_slices_function, multiply_slices);

#endif
