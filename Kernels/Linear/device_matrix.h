/* Copies of sparse matrices on the device. Each is made when a vector there first needs it. */
#ifndef ARETE_DEVICE_MATRIX_H
#define ARETE_DEVICE_MATRIX_H

#include "Linear/device_kernels.h"

/* Entry k of row r is at (start[r / interleaved] + k) interleaved + r % interleaved. */
typedef struct matrix_rows {
  int64_t rows;
  int width, sides, interleaved;
  const int64_t *start;
  const int32_t *short_start; /* in its place */
  const int32_t *column;
  vector values;
  device_block *const *copies; /* by precision; a cache, so it changes in a constant matrix */
} matrix_rows;

device_matrix on_the_device(context *ctx, const matrix_rows *a, precision kind);
void multiply_on_device(context *ctx, const matrix_rows *a, vector x, vector y, bool add);
/* When the values have changed, or the matrix goes. */
void release_copies(context *ctx, device_block *copies[2]);

#endif
