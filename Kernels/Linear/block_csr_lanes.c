#include "Linear/block_csr.h"

#include <math.h>

static inline __attribute__((always_inline)) void multiply_rows(const csr *a, const double *x,
                                                                double *y, bool magnitudes,
                                                                int32_t first, int32_t end) {
  for (int64_t row = first; row < end; row++) {
    double sum[9] = {0};
    for (int64_t at = a->start[row]; at < a->start[row + 1]; at++)
      for (int k = 0; k < 9; k++) {
        const double term = a->value[9 * at + k] * x[3 * (int64_t)a->column[at] + k % 3];
        sum[k] += magnitudes ? fabs(term) : term;
      }
    for (int64_t k = 0; k < 3; k++)
      y[3 * row + k] = sum[3 * k] + sum[3 * k + 1] + sum[3 * k + 2];
  }
}

void ISA_NAME(multiply_blocks)(const csr *a, const double *x, double *y, bool magnitudes,
                               int32_t first, int32_t end) {
  if (magnitudes)
    multiply_rows(a, x, y, true, first, end);
  else
    multiply_rows(a, x, y, false, first, end);
}
