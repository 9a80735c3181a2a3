#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Linear/Direct/cholesky.h"
#include "Linear/Direct/tile_loops.h"

static void update(const cholesky *self, tile_range panel, int row, int column) {
  const int64_t from = max64(panel.first, max64(self->first_tile[row], self->first_tile[column]));
  if (from < panel.end)
    subtract_product(tile_at(self, row, from), tile_at(self, column, from),
                     (panel.end - from) * TILE, tile_at(self, row, column));
}

static void eliminate(const cholesky *self, tile_range panel, int row) {
  for (int j = (int)max64(panel.first, self->first_tile[row]); j < min64(panel.end, row + 1); j++) {
    update(self, (tile_range){panel.first, j}, row, j);
    divide_tile(tile_at(self, j, j), tile_at(self, row, j), TILE,
                self->least_pivots + (int64_t)j * TILE);
  }
}

static void forward(const cholesky *self, tile_range panel, int row) {
  const int64_t from = max64(panel.first, self->first_tile[row]), end = min64(panel.end, row);
  double *x = self->work + (int64_t)row * TILE;
  if (from < end)
    subtract_columns(tile_at(self, row, from), self->work + from * TILE, (end - from) * TILE, x);
  if (row < panel.end)
    solve_tile(tile_at(self, row, row), x);
}

static void backward(const cholesky *self, tile_range panel, int column) {
  double *x = self->work + (int64_t)column * TILE;
  real sum[TILE] = {0};
  for (int64_t row = max64(panel.first, column + 1); row < panel.end; row++)
    if (self->first_tile[row] <= column)
      add_transposed(tile_at(self, row, column), self->work + row * TILE, sum);
  subtract_lanes(sum, x);
  if (column >= panel.first)
    solve_transposed_tile(tile_at(self, column, column), x);
}

const envelope_loops ISA_NAME(cholesky_loops) = {eliminate, update, forward, backward};
