/* Nearly all the work is C -= A B, on tiles that stay in registers. Every range is whole LU_TILEs.
 */
#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Linear/Direct/lu.h"

enum { STACK = 3, SLIVER = STACK * LANES, COLUMNS = LANES == 8 ? 8 : 4, ROWS_IN_CACHE = 240 };

typedef struct range {
  int64_t first, end;
} range;

INLINE void update_tile(int stack, const double *a, int64_t a_stride, const double *b, double *c,
                        int64_t stride, int64_t depth) {
  real sum[COLUMNS][STACK] = {0};
  UNROLL
  for (int64_t j = 0; j < COLUMNS; j++) {
    UNROLL
    for (int64_t i = 0; i < stack; i++)
      __builtin_prefetch(c + j * stride + i * LANES, 1);
  }
  for (int64_t k = 0; k < depth; k++, a += a_stride) {
    UNROLL
    for (int64_t j = 0; j < COLUMNS; j++) {
      UNROLL
      for (int64_t i = 0; i < stack; i++)
        sum[j][i] += load(a + i * LANES) * b[j * stride + k];
    }
  }
  UNROLL
  for (int64_t j = 0; j < COLUMNS; j++) {
    UNROLL
    for (int64_t i = 0; i < stack; i++)
      store(c + j * stride + i * LANES, load(c + j * stride + i * LANES) - sum[j][i]);
  }
}

/* (rows, columns) -= (rows, inner) (inner, columns). `packed` may hold the whole slivers of the
 * first factor. */
static void update(const dense_lu *self, range rows, range inner, range columns,
                   const double *packed) {
  const int64_t depth = inner.end - inner.first, stride = self->stride;
  for (int64_t top = rows.first; top < rows.end; top += ROWS_IN_CACHE)
    for (int64_t column = columns.first; column < columns.end; column += COLUMNS) {
      const int64_t end = min64(top + ROWS_IN_CACHE, rows.end);
      const double *b = lu_entry(self, inner.first, column);
      int64_t row = top;
      for (; row + SLIVER <= end; row += SLIVER)
        update_tile(STACK,
                    packed ? packed + (row - rows.first) * depth : lu_entry(self, row, inner.first),
                    packed ? SLIVER : stride, b, lu_entry(self, row, column), stride, depth);
      for (; row < end; row += LANES)
        update_tile(1, lu_entry(self, row, inner.first), stride, b, lu_entry(self, row, column),
                    stride, depth);
    }
}

INLINE void interchange(const dense_lu *self, range rows, double *column) {
  for (int64_t row = rows.first; row < rows.end; row++) {
    const double moved = column[row];
    column[row] = column[self->pivot[row]];
    column[self->pivot[row]] = moved;
  }
}

INLINE void subtract(double *target, double factor, const double *source, range rows) {
#pragma omp simd
  for (int64_t row = rows.first; row < rows.end; row++)
    target[row] -= factor * source[row];
}

/* Solves with the unit lower triangle of one tile. */
INLINE void substitute_tile(const dense_lu *self, int64_t first, double *column) {
  double x[LU_TILE];
  UNROLL
  for (int64_t i = 0; i < LU_TILE; i++) {
    x[i] = column[first + i];
    UNROLL
    for (int64_t k = 0; k < i; k++)
      x[i] -= *lu_entry(self, first + i, first + k) * x[k];
    column[first + i] = x[i];
  }
}

/* Makes the rows of U that `done` gives to some later columns, and takes them off the rows below.
 */
static void eliminate(const dense_lu *self, range done, range columns, const double *packed) {
  for (int64_t column = columns.first; column < columns.end; column++) {
    for (int64_t row = done.first; column + 1 < columns.end && row < done.end; row++)
      __builtin_prefetch(lu_entry(self, self->pivot[row], column + 1), 1);
    interchange(self, done, lu_entry(self, 0, column));
  }
  for (int64_t first = done.first; first < done.end; first += LU_TILE) {
    update(self, (range){first, first + LU_TILE}, (range){done.first, first}, columns, NULL);
    for (int64_t column = columns.first; column < columns.end; column++)
      substitute_tile(self, first, lu_entry(self, 0, column));
  }
  update(self, (range){done.end, self->padded}, done, columns, packed);
}

INLINE int64_t largest_in(const double *column, range rows) {
  real most = splat(0);
  int64_t row = rows.end;
  for (; row - LANES >= rows.first; row -= LANES)
    most = real_max(most, real_abs(load(column + row - LANES)));
  double largest = 0;
  for (int lane = 0; lane < LANES; lane++)
    largest = greater(largest, LANE(most, lane));
  while (row > rows.first)
    largest = greater(largest, fabs(column[--row]));
  while (row + 1 < rows.end && fabs(column[row]) < largest)
    row++;
  return row;
}

static void factorize_tile(const dense_lu *self, int64_t first) {
  for (int64_t k = first; k < first + LU_TILE; k++) {
    double *column = lu_entry(self, 0, k);
    const range below = {k + 1, self->padded};
    self->pivot[k] = (int32_t)largest_in(column, (range){k, self->padded});
    for (int64_t other = first; other < first + LU_TILE; other++)
      interchange(self, (range){k, k + 1}, lu_entry(self, 0, other));
    const double inverse = column[k] != 0 ? 1 / column[k] : 0;
#pragma omp simd
    for (int64_t row = below.first; row < below.end; row++)
      column[row] *= inverse;
    for (int64_t other = k + 1; other < first + LU_TILE; other++)
      subtract(lu_entry(self, 0, other), *lu_entry(self, k, other), column, below);
  }
}

void ISA_NAME(factorize_panel)(const dense_lu *self, int64_t first, double *packed) {
  const int64_t end = min64(first + LU_PANEL, self->padded);
  for (int64_t tile = first; tile < end; tile += LU_TILE) {
    const range own = {tile, tile + LU_TILE};
    eliminate(self, (range){first, tile}, own, NULL);
    factorize_tile(self, tile);
    for (int64_t column = first; column < tile; column++)
      interchange(self, own, lu_entry(self, 0, column));
  }
  for (int64_t row = end; row + SLIVER <= self->padded; row += SLIVER)
    for (int64_t column = first; column < end; column++, packed += SLIVER)
      memcpy(packed, lu_entry(self, row, column), SLIVER * sizeof *packed);
}

void ISA_NAME(update_panel)(const dense_lu *self, int64_t first, const double *packed,
                            int64_t later) {
  eliminate(self, (range){first, first + LU_PANEL},
            (range){later, min64(later + LU_PANEL, self->padded)}, packed);
}

void ISA_NAME(substitute_lu)(const dense_lu *self, double *x) {
  const int64_t n = self->padded;
  for (int64_t k = 0; k < n; k++) {
    if (k % LU_PANEL == 0)
      interchange(self, (range){k, min64(k + LU_PANEL, n)}, x);
    subtract(x, x[k], lu_entry(self, 0, k), (range){k + 1, n});
  }
  for (int64_t k = n - 1; k >= 0; k--) {
    x[k] /= *lu_entry(self, k, k);
    subtract(x, x[k], lu_entry(self, 0, k), (range){0, k});
  }
}
