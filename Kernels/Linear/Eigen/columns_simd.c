#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Linear/Eigen/columns.h"

/* So many entries of all vectors stay in the cache while they are used. */
enum { PRODUCT_RUN = 256, COMBINED_RUN = 32 };
/* So many results at once stay in registers. */
enum { SIDE = 3, GROUP = 4 };

INLINE void add_tile(int count, const vector *a, const vector *b, int row, int column,
                     int64_t first, int64_t end, double *products) {
  const double *left[SIDE], *right[SIDE];
  real sum[SIDE][SIDE] = {0};
  for (int k = 0; k < SIDE; k++) {
    left[k] = a[min64(row + k, count - 1)].data;
    right[k] = b[min64(column + k, count - 1)].data;
  }
  for (int64_t at = first; at < end; at += LANES) {
    UNROLL
    for (int k = 0; k < SIDE * SIDE; k++)
      sum[k / SIDE][k % SIDE] += load(left[k / SIDE] + at) * load(right[k % SIDE] + at);
  }
  UNROLL
  for (int k = 0; k < SIDE * SIDE; k++) {
    double total = 0;
    for (int lane = 0; lane < LANES; lane++)
      total += LANE(sum[k / SIDE][k % SIDE], lane);
    if (row + k / SIDE < count && column + k % SIDE < count)
      products[(row + k / SIDE) * count + column + k % SIDE] += total;
  }
}

static void add_products(int count, const vector *a, const vector *b, int64_t first, int64_t end,
                         double *products) {
  for (; first < end; first += PRODUCT_RUN)
    for (int row = 0; row < count; row += SIDE)
      for (int column = 0; column <= row; column += SIDE)
        add_tile(count, a, b, row, column, first, min64(first + PRODUCT_RUN, end), products);
}

/* Two vectors' worth of entries of a group of results. */
INLINE void combine_group(int count, const vector *columns, const double *const factors[GROUP],
                          int64_t at, double *results) {
  real sum[GROUP][2] = {0};
  for (int column = 0; column < count; column++) {
    const double *given = (const double *)columns[column].data + at;
    UNROLL
    for (int64_t k = 0; k < GROUP; k++) {
      sum[k][0] += factors[k][column] * load(given);
      sum[k][1] += factors[k][column] * load(given + LANES);
    }
  }
  UNROLL
  for (int64_t k = 0; k < GROUP; k++) {
    store(results + k * COMBINED_RUN, sum[k][0]);
    store(results + k * COMBINED_RUN + LANES, sum[k][1]);
  }
}

static void combine(int count, const vector *columns, int results, const double *factors,
                    int64_t first, int64_t end) {
  double found[MOST_COMBINATIONS][COMBINED_RUN];
  for (; first < end; first += COMBINED_RUN) {
    const int64_t length = min64(COMBINED_RUN, end - first);
    for (int result = 0; result < results; result += GROUP) {
      const double *rows[GROUP];
      for (int k = 0; k < GROUP; k++)
        rows[k] = factors + min64(result + k, results - 1) * count;
      for (int64_t at = 0; at < length; at += 2 * (int64_t)LANES)
        combine_group(count, columns, rows, first + at, found[result] + at);
    }
    for (int result = 0; result < results; result++)
      memcpy((double *)columns[result].data + first, found[result],
             (size_t)length * sizeof(double));
  }
}

const column_loops ISA_NAME(loops_on_columns) = {add_products, combine};
