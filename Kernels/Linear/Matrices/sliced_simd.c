/* Registers of 16 bytes serve every instruction set: the loads of x set the pace. */
#include "Linear/Matrices/sliced.h"

static inline __attribute__((always_inline)) void multiply_plainly(const sliced *a, const float *x,
                                                                   float *y, int64_t sides,
                                                                   bool add, int32_t first,
                                                                   int32_t end) {
  for (int64_t slice = first; slice < end; slice++) {
    float sum[2 * SLICE_ROWS] = {0}, *target = y + sides * SLICE_ROWS * slice;
    for (int64_t at = SLICE_ROWS * a->slices.start[slice];
         at < SLICE_ROWS * a->slices.start[slice + 1]; at += SLICE_ROWS)
      for (int64_t k = 0; k < sides * SLICE_ROWS; k++)
        sum[k] +=
            a->value[at + k / sides] * x[sides * a->slices.column[at + k / sides] + k % sides];
    for (int64_t k = 0; k < sides * SLICE_ROWS; k++)
      target[k] = add ? target[k] + sum[k] : sum[k];
  }
}

#if VECTOR_BYTES
typedef float four __attribute__((vector_size(16), may_alias));
typedef int64_t two_pairs __attribute__((vector_size(16)));
typedef int64_t pair __attribute__((may_alias));

static void multiply_pairs(const sliced *a, const float *x, float *y, bool add, int32_t first,
                           int32_t end) {
  const pair *source = (const pair *)x;
  const int64_t *start = a->slices.start;
  const int32_t *column = a->slices.column + SLICE_ROWS * start[first];
  const four *value = (const four *)a->value + start[first];
  four *target = (four *)y;
  for (int64_t slice = first; slice < end; slice++) {
    four low = add ? target[2 * slice] : (four){0}, high = add ? target[2 * slice + 1] : (four){0};
    for (int64_t left = start[slice + 1] - start[slice]; left > 0;
         left--, value++, column += SLICE_ROWS) {
      const four v = *value;
      low +=
          (four){v[0], v[0], v[1], v[1]} * (four)(two_pairs){source[column[0]], source[column[1]]};
      high +=
          (four){v[2], v[2], v[3], v[3]} * (four)(two_pairs){source[column[2]], source[column[3]]};
    }
    target[2 * slice] = low;
    target[2 * slice + 1] = high;
  }
}
#else
static void multiply_pairs(const sliced *a, const float *x, float *y, bool add, int32_t first,
                           int32_t end) {
  multiply_plainly(a, x, y, 2, add, first, end);
}
#endif

void ISA_NAME(multiply_slices)(const sliced *a, const float *x, float *y, bool add, int32_t first,
                               int32_t end) {
  if (a->slices.sides == 1)
    multiply_plainly(a, x, y, 1, add, first, end);
  else
    multiply_pairs(a, x, y, add, first, end);
}
