#include "Linear/Direct/cholesky.h"
#include "Core/memory.h"

#include <string.h>

static int32_t first_block_of(const csr *a, int64_t row) {
  return (int32_t)min64(row, a->column[min64(a->start[row] + 1, a->start[row + 1] - 1)]);
}

double envelope_work(const block_csr *a) {
  double work = 0;
  for (int32_t row = 0; row < a->blocks.rows; row++) {
    const double length = a->components * (row - first_block_of(&a->blocks, row));
    work += a->components * length * length / 2;
  }
  return work;
}

void release_cholesky(context *ctx, cholesky *self) {
  RELEASE(ctx, (void *)self->first_column, self->row_start, self->values, self->work);
  *self = (cholesky){0};
}

/* The rows of a scalar matrix are not sorted, so its envelope is the whole triangle. */
static bool create_envelope(context *ctx, const block_csr *a, cholesky *self) {
  const int64_t n = a->components, size = n * a->blocks.rows;
  int32_t *first_column = NEW(ctx, int32_t, size);
  *self = (cholesky){size, n > 1 ? 1 : a->blocks.sides, first_column, NEW(ctx, int64_t, size),
                     NULL, NEW(ctx, double, size)};
  int64_t total = 0;
  for (int64_t row = 0; row < size && !failed(ctx); row++) {
    first_column[row] = n > 1 ? a->components * first_block_of(&a->blocks, row / n) : 0;
    self->row_start[row] = total - first_column[row];
    total += row - first_column[row] + 1;
  }
  return (self->values = NEW_ZEROED(ctx, double, total));
}

bool factorize_blocks(context *ctx, const block_csr *a, cholesky *self) {
  enum { ROWS_BETWEEN_CHECKS = 256 };
  const int64_t n = a->components;
  if (self->values && self->size > 0)
    memset(self->values, 0,
           (size_t)(self->row_start[self->size - 1] + self->size) * sizeof(double));
  else if (!create_envelope(ctx, a, self))
    return false;
  for (int64_t row = 0; row < self->size; row++)
    for (int64_t at = a->blocks.start[row / n]; at < a->blocks.start[row / n + 1]; at++)
      for (int64_t j = 0, column = n * a->blocks.column[at]; j < n && column <= row; j++, column++)
        self->values[self->row_start[row] + column] += block_at(a, at)[row % n * n + j];
  for (int64_t row = 0; row < self->size && keep_going(ctx, 0); row += ROWS_BETWEEN_CHECKS)
    ISA_CALL(ctx, factorize_rows)(self, row, min64(row + ROWS_BETWEEN_CHECKS, self->size));
  return !failed(ctx);
}

static void solve(context *ctx, const void *factor, vector b, vector x) {
  const cholesky *self = factor;
  const int sides = self->right_hand_sides;
  for (int side = 0; side < sides; side++) {
    for (int64_t i = 0; i < self->size; i++)
      self->work[i] = read_entry(b, i * sides + side);
    ISA_CALL(ctx, substitute)(self, self->work);
    for (int64_t i = 0; i < self->size; i++)
      write_entry(x, i * sides + side, self->work[i]);
  }
}

linear_map cholesky_solver(const cholesky *self) { return (linear_map){solve, self}; }
