/* Block matrices from the matrices of finite elements. The sparsity is found once; the values can
 * be filled in again and again. */
#ifndef ARETE_ASSEMBLY_H
#define ARETE_ASSEMBLY_H

#include "Fem/constraints.h"
#include "Linear/Matrices/block_csr.h"

typedef struct element_matrices {
  connectivity elements;
  int components;
  /* Writes the blocks of an element's n nodes, [n][n][width][width]. Safe on any thread. */
  void (*compute)(const void *self, int32_t element, double *blocks);
  const void *self;
  const double *mass_diagonal; /* optional, of each unknown: added to the diagonal */
  /* Optional. The rows and columns of its unknowns are zeros. So are those along a slant, but for a
   * stiffness on the diagonal, which is coupled to nothing. */
  const constraints *constraints;
} element_matrices;

typedef struct assembly {
  block_csr matrix;
} assembly;

/* Finds the sparsity if `self` is all zeros. */
bool assemble_elements(context *ctx, const element_matrices *source, assembly *self);

/* A row begins with its diagonal, and the rest is sorted. The entry must exist. */
static inline int64_t entry_of(const csr *a, int32_t row, int32_t column) {
  if (row == column)
    return a->start[row];
  int64_t low = a->start[row] + 1;
  for (int64_t length = a->start[row + 1] - low; length > 1; length -= length / 2)
    low += a->column[low + length / 2] <= column ? length / 2 : 0;
  return low;
}

#endif
