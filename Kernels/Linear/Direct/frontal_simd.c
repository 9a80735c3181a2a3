#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Linear/Direct/frontal.h"
#include "Linear/Direct/tile_loops.h"

enum { DEPTH = PANEL * TILE };

/* Of the diagonal entry before the tile's own steps. */
static const double vanishing_pivot = 1e-14;

static void catch_up(const front *self, tile_range rows, tile_range panel) {
  const int64_t known = (int64_t)panel.first * TILE;
  for (int64_t k = 0; k < known; k += DEPTH)
    for (int64_t i = rows.first; i < rows.end; i++)
      for (int64_t j = panel.first; j < min64(panel.end, i + 1); j++)
        subtract_product(factor_row(self, i) + k * TILE, factor_row(self, j) + k * TILE,
                         min64(DEPTH, known - k), factor_row(self, i) + j * TILE * TILE);
}

static void eliminate(const front *self, tile_range rows, tile_range panel, int columns) {
  const int64_t known = (int64_t)panel.first * TILE;
  for (int64_t i = rows.first; i < rows.end; i++)
    for (int64_t j = panel.first; j < min64(panel.end, i + 1); j++) {
      double *tile = factor_row(self, i) + j * TILE * TILE;
      subtract_product(factor_row(self, i) + known * TILE, factor_row(self, j) + known * TILE,
                       j * TILE - known, tile);
      double least[TILE] = {0};
      for (int64_t k = 0; i == j && k < TILE; k++)
        least[k] = vanishing_pivot * fabs(tile[k * TILE + k]);
      divide_tile(factor_row(self, j) + j * TILE * TILE, tile, columns - j * TILE, least);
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

static void forward(const front *self, int row, tile_range columns) {
  double *x = self->work + (int64_t)row * TILE;
  const int64_t first = (int64_t)columns.first * TILE;
  subtract_columns(factor_row(self, row) + first * TILE, self->work + first,
                   min64(row, columns.end) * TILE - first, x);
  if (row < columns.end)
    solve_tile(factor_row(self, row) + (int64_t)row * TILE_AREA, x);
}

static void backward(const front *self, int column, tile_range rows) {
  const int64_t offset = (int64_t)column * TILE_AREA;
  double *x = self->work + (int64_t)column * TILE;
  real sum[TILE] = {0};
  for (int64_t row = max64(rows.first, column + 1); row < rows.end; row++)
    add_transposed(factor_row(self, row) + offset, self->work + row * TILE, sum);
  subtract_lanes(sum, x);
  if (rows.first == column)
    solve_transposed_tile(factor_row(self, column) + offset, x);
}

const front_loops ISA_NAME(frontal_loops) = {catch_up, eliminate, update, forward, backward};
