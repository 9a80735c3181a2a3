/* The rows of a block matrix times a vector. A row of a 3 x 3 block is read as four numbers, of
 * which the last is dropped at the end. */
#include "Core/Simd/wide.h"
#include "Linear/Matrices/block_csr.h"
#include "Linear/Matrices/block_relaxation.h"
#include "Linear/Matrices/interpolation.h"

typedef scalar four __attribute__((vector_size(4 * sizeof(scalar)), aligned(sizeof(scalar))));

INLINE const scalar *values_of(const block_csr *a) {
  return bytes_of(OWN_PRECISION) == sizeof(double) ? (const void *)a->blocks.value
                                                   : (const void *)a->narrow;
}

INLINE void multiply_row(const block_csr *a, int components, int64_t row, const scalar *x,
                         scalar sum[3]) {
  const scalar *block = values_of(a) + a->blocks.start[row] * components * components;
  four partial[3] = {{0}};
  for (int64_t at = a->blocks.start[row]; at < a->blocks.start[row + 1];
       at++, block += (int64_t)components * components) {
    const scalar *source = x + components * (int64_t)a->blocks.column[at];
    __builtin_prefetch(block + 256);
    if (components == 2)
      partial[0] += *(const four *)block * (four){source[0], source[1], source[0], source[1]};
    for (int64_t k = 0; k < 3 && components == 3; k++)
      partial[k] += *(const four *)(block + 3 * k) * *(const four *)source;
  }
  for (int k = 0; k < components; k++)
    sum[k] = components == 2 ? partial[0][2 * k] + partial[0][2 * k + 1]
                             : partial[k][0] + partial[k][1] + partial[k][2];
}

INLINE void multiply_range(const block_csr *a, int components, const scalar *x, scalar *y, bool add,
                           int32_t first, int32_t end) {
  for (int64_t row = first; row < end; row++) {
    scalar sum[3];
    multiply_row(a, components, row, x, sum);
    for (int k = 0; k < components; k++)
      y[components * row + k] = add ? y[components * row + k] + sum[k] : sum[k];
  }
}

void PRECISION_NAME(multiply_blocks)(const block_csr *a, const void *x, void *y, bool add,
                                     int32_t first, int32_t end) {
  if (a->components == 2)
    multiply_range(a, 2, x, y, add, first, end);
  else
    multiply_range(a, 3, x, y, add, first, end);
}

INLINE void relax_row(const block_csr *a, int components, int64_t row, const scalar *b, scalar *x,
                      bool backward) {
  const scalar *own = values_of(a) + a->blocks.start[row] * components * components;
  scalar sum[3];
  multiply_row(a, components, row, x, sum);
  relax_node(own, 1, components, b + components * row, sum, backward, x + components * row);
}

void PRECISION_NAME(relax_blocks)(const block_csr *a, const void *b, void *x, bool backward,
                                  const int32_t *rows, int32_t count) {
  for (int32_t i = 0; i < count; i++)
    if (a->components == 2)
      relax_row(a, 2, rows[i], b, x, backward);
    else
      relax_row(a, 3, rows[i], b, x, backward);
}

void PRECISION_NAME(interpolate_rows)(const interpolation *self, const void *x, void *y, bool add,
                                      int32_t first, int32_t end) {
  typedef scalar two __attribute__((vector_size(2 * sizeof(scalar))));
  const interpolation p = *self;
  for (int32_t row = first; row < end; row++) {
    two sum = add ? ((two *)y)[row] : (two){0};
    for (int32_t at = p.start[row]; at < p.start[row + 1]; at++)
      sum += (scalar)p.weight[at] * ((const two *)x)[p.column[at]];
    ((two *)y)[row] = sum;
  }
}
