/* The diagonal of the factor holds the reciprocals, and 0 for an unknown that was dropped. */
#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Linear/Direct/frontal.h"

enum {
  TILE = FRONT_TILE,
  STACK = 3,
  COLUMNS = LANES == 8 ? 8 : 4,
  DEPTH = 4 * TILE /* so that two slivers stay in the first cache */
};

/* Of the diagonal entry before the tile's own steps. */
static const double vanishing_pivot = 1e-14;

/* c -= a b^T, where a and b are `depth` columns of two rows of tiles. */
static void subtract_product(const double *a, const double *b, int64_t depth, double *c) {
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

/* tile = tile L^-T, for the factor L in `diagonal`, or the factor itself if they are one tile. */
static void divide_tile(const double *diagonal, double *tile, int64_t columns) {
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
    const double pivot = ((const double *)column)[j],
                 inverse = tile != diagonal                         ? before
                           : pivot > vanishing_pivot * fabs(before) ? 1 / sqrt(pivot)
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

static void eliminate(const front *self, tile_range rows, tile_range panel, int columns) {
  const int64_t known = (int64_t)panel.first * TILE;
  for (int64_t k = 0; k < known; k += DEPTH)
    for (int64_t i = rows.first; i < rows.end; i++)
      for (int64_t j = panel.first; j < min64(panel.end, i + 1); j++)
        subtract_product(factor_row(self, i) + k * TILE, factor_row(self, j) + k * TILE,
                         min64(DEPTH, known - k), factor_row(self, i) + j * TILE * TILE);
  for (int64_t i = rows.first; i < rows.end; i++)
    for (int64_t j = panel.first; j < min64(panel.end, i + 1); j++) {
      double *tile = factor_row(self, i) + j * TILE * TILE;
      subtract_product(factor_row(self, i) + known * TILE, factor_row(self, j) + known * TILE,
                       j * TILE - known, tile);
      divide_tile(factor_row(self, j) + j * TILE * TILE, tile, columns - j * TILE);
    }
}

static void update(const front *self, tile_range rows, tile_range panel, int columns) {
  for (int64_t k = 0; k < columns; k += DEPTH)
    for (int64_t i = rows.first; i < rows.end; i++)
      for (int64_t j = panel.first; j < min64(panel.end, i + 1); j++)
        subtract_product(factor_row(self, self->pivot_tiles + i) + k * TILE,
                         factor_row(self, self->pivot_tiles + j) + k * TILE,
                         min64(DEPTH, columns - k), update_row(self, i) + j * TILE * TILE);
}

static void forward(const front *self, int row) {
  const double *entries = factor_row(self, row);
  double *x = self->work + (int64_t)row * TILE;
  real sum[TILE / LANES];
  memcpy(sum, x, sizeof sum);
  for (int64_t k = 0; k < min64(row, self->pivot_tiles) * TILE; k++, entries += TILE) {
    UNROLL
    for (int64_t i = 0; i < TILE / LANES; i++)
      sum[i] -= load(entries + i * LANES) * self->work[k];
  }
  memcpy(x, sum, sizeof sum);
  for (int64_t j = 0; row < self->pivot_tiles && j < TILE; j++) {
    x[j] *= entries[j * TILE + j];
    for (int64_t i = j + 1; i < TILE; i++)
      x[i] -= entries[j * TILE + i] * x[j];
  }
}

/* Rows that begin at the diagonal finish the column. */
static void backward(const front *self, int column, tile_range rows) {
  const int64_t offset = (int64_t)column * TILE * TILE;
  double *x = self->work + (int64_t)column * TILE;
  real sum[TILE] = {0};
  for (int64_t row = max64(rows.first, column + 1); row < rows.end; row++) {
    const double *tile = factor_row(self, row) + offset;
    for (int64_t i = 0; i < TILE; i += LANES) {
      UNROLL
      for (int64_t j = 0; j < TILE; j++)
        sum[j] += load(tile + j * TILE + i) * load(self->work + row * TILE + i);
    }
  }
  for (int64_t j = 0; j < TILE; j++)
    for (int lane = 0; lane < LANES; lane++)
      x[j] -= LANE(sum[j], lane);
  const double *diagonal = factor_row(self, column) + offset;
  for (int64_t j = TILE - 1; rows.first == column && j >= 0; j--) {
    for (int64_t i = j + 1; i < TILE; i++)
      x[j] -= diagonal[j * TILE + i] * x[i];
    x[j] *= diagonal[j * TILE + j];
  }
}

const front_loops ISA_NAME(frontal_loops) = {eliminate, update, forward, backward};
