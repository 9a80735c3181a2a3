#include "Linear/Direct/cholesky.h"
#include "Core/memory.h"

#include <string.h>

/* Of the diagonal entry. Rounding leaves about 1e-14 of it where the matrix is singular. */
static const double vanishing_pivot = 1e-11;

static int32_t first_block_of(const csr *a, int64_t row) {
  return (int32_t)min64(row, a->column[min64(a->start[row] + 1, a->start[row + 1] - 1)]);
}

double envelope_work(const block_csr *a, double limit) {
  double work = 0;
  for (int32_t row = 0; row < a->blocks.rows && work <= limit; row++) {
    const double length = a->components * (row - first_block_of(&a->blocks, row));
    work += a->components * length * length / 2;
  }
  return work;
}

void release_cholesky(context *ctx, cholesky *self) {
  RELEASE(ctx, self->first_tile, self->reach, self->row_start, self->values, self->least_pivots,
          self->work);
  *self = (cholesky){0};
}

/* The rows of a scalar matrix are not sorted, so its envelope is the whole triangle. */
static bool create_envelope(context *ctx, const block_csr *a, cholesky *self) {
  const int64_t n = a->components, size = n * a->blocks.rows, rows = divide_up(size, TILE);
  *self = (cholesky){size,
                     n > 1 ? 1 : a->blocks.sides,
                     (int)rows,
                     NEW(ctx, int32_t, rows),
                     NEW_ZEROED(ctx, int32_t, divide_up(rows, PANEL)),
                     NEW(ctx, int64_t, rows),
                     .least_pivots = NEW(ctx, double, rows *TILE),
                     .work = NEW(ctx, double, rows *TILE)};
  for (int32_t row = 0; row < rows && !failed(ctx); row++) {
    int64_t first = n > 1 ? row : 0;
    for (int64_t i = (int64_t)row * TILE; n > 1 && i < min64(size, (row + INT64_C(1)) * TILE); i++)
      first = min64(first, n * first_block_of(&a->blocks, i / n) / TILE);
    self->first_tile[row] = (int32_t)first;
    self->row_start[row] = self->tile_count - first;
    self->tile_count += row - first + 1;
    for (int64_t panel = first / PANEL; panel <= row / PANEL; panel++)
      self->reach[panel] = row + 1;
  }
  return (self->values = NEW(ctx, double, self->tile_count *TILE_AREA));
}

static void fill_row(const block_csr *a, const cholesky *self, int64_t tile) {
  const int64_t n = a->components, first = self->first_tile[tile];
  double *values = tile_at(self, tile, first);
  memset(values, 0, (size_t)(tile - first + 1) * sizeof(double[TILE_AREA]));
  for (int64_t i = 0, row = tile * TILE; i < TILE; i++, row++) {
    const int64_t node = row / n, axis = row % n;
    for (int64_t at = row < self->size ? a->blocks.start[node] : 0;
         row < self->size && at < a->blocks.start[node + 1]; at++)
      for (int64_t j = 0, column = n * a->blocks.column[at]; j < n && column <= row; j++, column++)
        values[(column - first * TILE) * TILE + i] += block_at(a, at)[axis * n + j];
    self->least_pivots[row] = vanishing_pivot * fabs(values[(row - first * TILE) * TILE + i]);
  }
}

/* Threads meet twice or more in each panel, so each needs some tiles of the mean row to gain. */
static int team_for(const context *ctx, const cholesky *self, int narrowest) {
  const int64_t width = self->tile_count / max64(self->rows, 1);
  return width < narrowest || ctx->oversubscribed ? 1 : team_within(ctx, width);
}

/* Every thread of a team calls this. */
static void factorize_panel(const envelope_loops *loops, const cholesky *self, tile_range panel) {
  const int reach = self->reach[panel.first / PANEL];
#pragma omp single
  for (int row = panel.first; row < panel.end; row++)
    loops->eliminate(self, panel, row);
#pragma omp for schedule(static, 1)
  for (int row = panel.end; row < reach; row++)
    loops->eliminate(self, panel, row);
#pragma omp for schedule(dynamic)
  for (int row = reach - 1; row >= panel.end; row--)
    for (int column = panel.end; self->first_tile[row] < panel.end && column <= row; column++)
      loops->update(self, panel, row, column);
}

bool factorize_blocks(context *ctx, const block_csr *a, cholesky *self) {
  enum { ROWS_BETWEEN_CHECKS = 8 * PANEL, NARROWEST_SHARED = 7 };
  const envelope_loops *loops = ISA_CALL(ctx, cholesky_loops);
  if (!self->values && !create_envelope(ctx, a, self))
    return false;
#pragma omp parallel for schedule(guided) num_threads(self->rows > PANEL ? team_size(ctx) : 1)
  for (int row = 0; row < self->rows; row++)
    fill_row(a, self, row);
  for (int row = 0; row < self->rows && keep_going(ctx, 0); row += ROWS_BETWEEN_CHECKS) {
#pragma omp parallel num_threads(team_for(ctx, self, NARROWEST_SHARED))
    for (int first = row; first < min64(row + ROWS_BETWEEN_CHECKS, self->rows); first += PANEL)
      factorize_panel(loops, self, tiles_from(first, self->rows, PANEL));
  }
  return !failed(ctx);
}

bool has_dropped_unknowns(const cholesky *self) {
  for (int64_t row = 0; row < self->size; row++)
    if (self->least_pivots[row] > 0 &&
        tile_at(self, row / TILE, row / TILE)[row % TILE * (TILE + 1)] == 0)
      return true;
  return false;
}

/* Every thread of a team calls this. */
static void substitute(const envelope_loops *loops, const cholesky *self) {
  const int panels = (int)divide_up(self->rows, PANEL);
  for (int k = 0; k < panels; k++) {
    const tile_range panel = tiles_from((int64_t)k * PANEL, self->rows, PANEL);
#pragma omp single
    for (int row = panel.first; row < panel.end; row++)
      loops->forward(self, panel, row);
#pragma omp for schedule(static)
    for (int row = panel.end; row < self->reach[k]; row++)
      loops->forward(self, panel, row);
  }
  for (int k = panels - 1; k >= 0; k--) {
    const tile_range panel = tiles_from((int64_t)k * PANEL, self->rows, PANEL);
    int first = panel.first;
    for (int row = panel.first; row < panel.end; row++)
      first = (int)min64(first, self->first_tile[row]);
#pragma omp single
    for (int column = panel.end - 1; column >= panel.first; column--)
      loops->backward(self, panel, column);
#pragma omp for schedule(static)
    for (int column = first; column < panel.first; column++)
      loops->backward(self, panel, column);
  }
}

static void solve(context *ctx, const void *factor, vector b, vector x) {
  enum { NARROWEST_SHARED = 10 };
  const cholesky *self = factor;
  const int sides = self->right_hand_sides;
  for (int side = 0; side < sides; side++) {
    for (int64_t i = 0; i < (int64_t)self->rows * TILE; i++)
      self->work[i] = i < self->size ? read_entry(b, i * sides + side) : 0;
#pragma omp parallel num_threads(team_for(ctx, self, NARROWEST_SHARED))
    substitute(ISA_CALL(ctx, cholesky_loops), self);
    for (int64_t i = 0; i < self->size; i++)
      write_entry(x, i * sides + side, self->work[i]);
  }
}

linear_map cholesky_solver(const cholesky *self) { return (linear_map){solve, self}; }
