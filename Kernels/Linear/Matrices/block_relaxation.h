#ifndef ARETE_BLOCK_RELAXATION_H
#define ARETE_BLOCK_RELAXATION_H

#include "Core/Simd/wide.h"

#include <stdbool.h>

/* Gauss-Seidel on a node's unknowns. `sum` is its row times x, and the numbers of its diagonal
 * block lie `stride` apart. */
INLINE void relax_node(const scalar *own, int64_t stride, int components, const scalar *b,
                       scalar *sum, bool backward, scalar *x) {
  for (int step = 0; step < components; step++) {
    const int k = backward ? components - 1 - step : step;
    const scalar diagonal = own[(k * components + k) * stride],
                 change = diagonal > 0 ? (b[k] - sum[k]) / diagonal : 0;
    x[k] += change;
    for (int i = 0; i < components; i++)
      sum[i] += own[(i * components + k) * stride] * change;
  }
}

#endif
