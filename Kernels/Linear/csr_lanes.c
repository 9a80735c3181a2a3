/* The two interleaved vectors share each register. Wider ones would need gather instructions,
 * and the product is bound by memory without them. */
#include "Linear/csr.h"

#if VECTOR_BYTES
#define PAIR_OF(type) type __attribute__((vector_size(2 * sizeof(type)), may_alias))
#define ADD_SCALED(sum, factor, pair) ((sum) += (factor) * (pair))
#else
#define PAIR_OF(type)                 \
  struct __attribute__((may_alias)) { \
    type u, v;                        \
  }
#define ADD_SCALED(sum, factor, pair) \
  ((sum).u += (factor) * (pair).u, (sum).v += (factor) * (pair).v)
#endif

typedef PAIR_OF(float) float_pair;
typedef PAIR_OF(double) double_pair;

#define DEFINE_PRODUCT(name, pair, type)                                                \
  static void name(const csr *a, const type *value, const pair x[], pair y[], bool add, \
                   int32_t first, int32_t end) {                                        \
    const int64_t *start = a->start;                                                    \
    const int32_t *column = a->column;                                                  \
    int64_t at = start[first];                                                          \
    for (int32_t row = first; row < end; row++) {                                       \
      pair sum = add ? y[row] : (pair){0, 0};                                           \
      for (const int64_t stop = start[row + 1]; at < stop; at++)                        \
        ADD_SCALED(sum, value[at], x[column[at]]);                                      \
      y[row] = sum;                                                                     \
    }                                                                                   \
  }

DEFINE_PRODUCT(multiply_floats, float_pair, float)
DEFINE_PRODUCT(multiply_doubles, double_pair, double)

void ISA_NAME(multiply_pairs)(const csr *a, vector x, vector y, bool add, int32_t first,
                              int32_t end) {
  if (x.precision == SINGLE)
    multiply_floats(a, a->narrow_value, x.data, y.data, add, first, end);
  else
    multiply_doubles(a, a->value, x.data, y.data, add, first, end);
}
