/* The dense steps of a Cholesky factorization on tiles. The diagonal of the factor holds the
 * reciprocals, and 0 for an unknown that was dropped. Include wide.h first, in double. */
#ifndef ARETE_TILE_LOOPS_H
#define ARETE_TILE_LOOPS_H

#include "Core/context.h"
#include "Linear/Direct/tiles.h"

enum { STACK = 3, COLUMNS = LANES == 8 ? 8 : 4 };

/* c -= a b^T, where a and b are `depth` columns of two rows of tiles. */
static inline void subtract_product(const double *a, const double *b, int64_t depth, double *c) {
  for (int64_t row = 0; row < TILE; row += (int64_t)STACK * LANES)
    for (int64_t column = 0; column < TILE; column += COLUMNS) {
      real sum[COLUMNS][STACK];
      UNROLL
      for (int64_t k = 0; k < (int64_t)COLUMNS * STACK; k++)
        sum[k / STACK][k % STACK] = load(c + (column + k / STACK) * TILE + row + k % STACK * LANES);
      for (int64_t at = 0; at < depth * TILE; at += TILE) {
        UNROLL
        for (int64_t k = 0; k < (int64_t)COLUMNS * STACK; k++)
          sum[k / STACK][k % STACK] -=
              load(a + at + row + k % STACK * LANES) * b[at + column + k / STACK];
      }
      UNROLL
      for (int64_t k = 0; k < (int64_t)COLUMNS * STACK; k++)
        store(c + (column + k / STACK) * TILE + row + k % STACK * LANES, sum[k / STACK][k % STACK]);
    }
}

/* tile = tile L^-T, for the factor L in `diagonal`, or the factor itself if they are one tile.
 * Then a column is dropped unless its pivot is above `least`. */
static inline void divide_tile(const double *diagonal, double *tile, int64_t columns,
                               const double *least) {
  for (int64_t j = 0; j < min64(columns, TILE); j++) {
    real column[TILE / LANES];
    const double before = diagonal[j * TILE + j];
    UNROLL
    for (int64_t i = 0; i < TILE / LANES; i++)
      column[i] = load(tile + j * TILE + i * LANES);
    for (int64_t k = 0; k < j; k++) {
      UNROLL
      for (int64_t i = 0; i < TILE / LANES; i++)
        column[i] -= load(tile + k * TILE + i * LANES) * diagonal[k * TILE + j];
    }
    const double pivot = ((const double *)column)[j], inverse = tile != diagonal   ? before
                                                                : pivot > least[j] ? 1 / sqrt(pivot)
                                                                                   : 0;
    UNROLL
    for (int64_t i = 0; i < TILE / LANES; i++)
      store(tile + j * TILE + i * LANES, column[i] * inverse);
    if (tile == diagonal) {
      memset(tile + j * TILE, 0, (size_t)j * sizeof *tile);
      tile[j * TILE + j] = inverse;
    }
  }
}

/* x -= a known, where a is `depth` columns of a row of tiles. */
static inline void subtract_columns(const double *a, const double *known, int64_t depth,
                                    double *x) {
  real sum[TILE / LANES];
  memcpy(sum, x, sizeof sum);
  for (int64_t k = 0; k < depth; k++, a += TILE) {
    UNROLL
    for (int64_t i = 0; i < TILE / LANES; i++)
      sum[i] -= load(a + i * LANES) * known[k];
  }
  memcpy(x, sum, sizeof sum);
}

/* sum += tile^T known, lane by lane. */
INLINE void add_transposed(const double *tile, const double *known, real sum[TILE]) {
  for (int64_t i = 0; i < TILE; i += LANES) {
    UNROLL
    for (int64_t j = 0; j < TILE; j++)
      sum[j] += load(tile + j * TILE + i) * load(known + i);
  }
}

INLINE void subtract_lanes(const real sum[TILE], double *x) {
  for (int64_t j = 0; j < TILE; j++)
    for (int lane = 0; lane < LANES; lane++)
      x[j] -= LANE(sum[j], lane);
}

/* x = L^-1 x */
static inline void solve_tile(const double *diagonal, double *x) {
  for (int64_t j = 0; j < TILE; j++) {
    const double solved = x[j] *= diagonal[j * TILE + j];
    for (int64_t i = j + 1; i < TILE; i++)
      x[i] -= diagonal[j * TILE + i] * solved;
  }
}

/* x = L^-T x. Row by row, since a column's sum would wait for each of its terms. */
static inline void solve_transposed_tile(const double *diagonal, double *x) {
  for (int64_t i = TILE - 1; i >= 0; i--) {
    const double solved = x[i] *= diagonal[i * TILE + i];
    for (int64_t j = 0; j < i; j++)
      x[j] -= diagonal[j * TILE + i] * solved;
  }
}

#endif
