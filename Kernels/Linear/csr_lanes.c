/* The two interleaved vectors share each register. Wider ones would need gather instructions,
 * and the product is bound by memory without them. */
#include "Linear/csr.h"

#if VECTOR_BYTES
typedef double pair __attribute__((vector_size(16), may_alias));
static inline pair add_scaled(pair sum, double factor, pair x) { return sum + factor * x; }
#else
typedef struct __attribute__((may_alias)) pair {
  double u, v;
} pair;
static inline pair add_scaled(pair sum, double factor, pair x) {
  return (pair){sum.u + factor * x.u, sum.v + factor * x.v};
}
#endif

static void multiply_pairs(csr a, const pair *x, pair *y, int32_t first, int32_t end) {
  for (int64_t row = first, at = a.start[first]; row < end; row++) {
    pair sum = {0};
    for (const int64_t stop = a.start[row + 1]; at < stop; at++)
      sum = add_scaled(sum, a.value[at], x[a.column[at]]);
    y[row] = sum;
  }
}

static void multiply_numbers(csr a, const double *x, double *y, int32_t first, int32_t end) {
  for (int64_t row = first, at = a.start[first]; row < end; row++) {
    double sum = 0;
    for (const int64_t stop = a.start[row + 1]; at < stop; at++)
      sum += a.value[at] * x[a.column[at]];
    y[row] = sum;
  }
}

void ISA_NAME(multiply_rows)(const csr *a, vector x, vector y, int32_t first, int32_t end) {
  if (a->sides == 1)
    multiply_numbers(*a, x.data, y.data, first, end);
  else
    multiply_pairs(*a, x.data, y.data, first, end);
}
