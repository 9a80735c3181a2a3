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

#define ADD_PRODUCT(sum, factor, number) ((sum) += (factor) * (number))

#define DEFINE_PRODUCT(name, item, type, ADD)                                           \
  static void name(const csr *a, const type *value, const item x[], item y[], bool add, \
                   int32_t first, int32_t end) {                                        \
    const int64_t *start = a->start;                                                    \
    const int32_t *column = a->column;                                                  \
    int64_t at = start[first];                                                          \
    for (int32_t row = first; row < end; row++) {                                       \
      item sum = add ? y[row] : (item){0};                                              \
      for (const int64_t stop = start[row + 1]; at < stop; at++)                        \
        ADD(sum, value[at], x[column[at]]);                                             \
      y[row] = sum;                                                                     \
    }                                                                                   \
  }

DEFINE_PRODUCT(multiply_floats, float, float, ADD_PRODUCT)
DEFINE_PRODUCT(multiply_doubles, double, double, ADD_PRODUCT)
DEFINE_PRODUCT(multiply_float_pairs, float_pair, float, ADD_SCALED)
DEFINE_PRODUCT(multiply_double_pairs, double_pair, double, ADD_SCALED)

void ISA_NAME(multiply_rows)(const csr *a, vector x, vector y, bool add, int32_t first,
                             int32_t end) {
  if (x.precision == SINGLE && a->sides == 1)
    multiply_floats(a, a->narrow_value, x.data, y.data, add, first, end);
  else if (x.precision == SINGLE)
    multiply_float_pairs(a, a->narrow_value, x.data, y.data, add, first, end);
  else if (a->sides == 1)
    multiply_doubles(a, a->value, x.data, y.data, add, first, end);
  else
    multiply_double_pairs(a, a->value, x.data, y.data, add, first, end);
}
