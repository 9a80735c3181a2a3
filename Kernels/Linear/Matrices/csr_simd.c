/* The two interleaved vectors share each register. Wider ones would need gather instructions,
 * and the product is bound by memory without them. */
#include "Linear/Matrices/csr.h"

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
  for (int64_t row = first, at = a.start[first], last = a.start[end]; row < end; row++) {
    /* Short rows keep the processor from running far enough ahead by itself. */
    const int64_t ahead = min64(at + 256, last), stop = a.start[row + 1];
    __builtin_prefetch(a.value + ahead);
    __builtin_prefetch(a.column + ahead);
    pair even = {0}, odd = {0};
    for (; at + 1 < stop; at += 2) {
      even = add_scaled(even, a.value[at], x[a.column[at]]);
      odd = add_scaled(odd, a.value[at + 1], x[a.column[at + 1]]);
    }
    for (; at < stop; at++)
      even = add_scaled(even, a.value[at], x[a.column[at]]);
    y[row] = add_scaled(even, 1, odd);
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
