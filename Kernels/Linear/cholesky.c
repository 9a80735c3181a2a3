#include "Linear/cholesky.h"
#include "Core/memory.h"

#include <string.h>

bool create_envelope(context *ctx, cholesky *self, const int32_t *first_column, int64_t size,
                     int right_hand_sides) {
  *self = (cholesky){size, right_hand_sides,      first_column, NEW(ctx, int64_t, size),
                     NULL, NEW(ctx, double, size)};
  if (!self->row_start || !self->work)
    return false;
  int64_t total = 0;
  for (int64_t row = 0; row < size; row++) {
    self->row_start[row] = total - first_column[row];
    total += row - first_column[row] + 1;
  }
  self->values = NEW_ZEROED(ctx, double, total);
  return self->values;
}

bool factorize(context *ctx, cholesky *self) {
  enum { ROWS_BETWEEN_CHECKS = 256 };
  for (int64_t row = 0; row < self->size && keep_going(ctx, 0); row += ROWS_BETWEEN_CHECKS)
    ISA_CALL(ctx, factorize_rows)(self, row, min64(row + ROWS_BETWEEN_CHECKS, self->size));
  return !failed(ctx);
}

static int32_t first_block_of(const csr *a, int64_t row) {
  return (int32_t)min64(row, a->column[min64(a->start[row] + 1, a->start[row + 1] - 1)]);
}

double envelope_work(const block_csr *a) {
  double work = 0;
  for (int32_t row = 0; row < a->blocks.rows; row++) {
    const double length = a->width * (row - first_block_of(&a->blocks, row));
    work += a->width * length * length / 2;
  }
  return work;
}

void release_cholesky(context *ctx, cholesky *self) {
  RELEASE(ctx, (void *)self->first_column, self->row_start, self->values, self->work);
  *self = (cholesky){0};
}

static bool create_block_envelope(context *ctx, const block_csr *a, cholesky *self) {
  const int64_t size = (int64_t)a->width * a->blocks.rows;
  int32_t *first_column = NEW(ctx, int32_t, size);
  for (int64_t i = 0; first_column && i < size; i++)
    first_column[i] = a->width * first_block_of(&a->blocks, i / a->width);
  return first_column && create_envelope(ctx, self, first_column, size, 1);
}

bool factorize_blocks(context *ctx, const block_csr *a, cholesky *self) {
  const int64_t width = a->width;
  if (self->values && self->size > 0)
    memset(self->values, 0,
           (size_t)(self->row_start[self->size - 1] + self->size) * sizeof(double));
  else if (!create_block_envelope(ctx, a, self))
    return false;
  for (int64_t row = 0; row < a->blocks.rows; row++)
    for (int64_t at = a->blocks.start[row]; at < a->blocks.start[row + 1]; at++)
      for (int64_t i = 0; i < width; i++)
        for (int64_t j = 0; j < width; j++)
          add_to_envelope(self, width * row + i, width * a->blocks.column[at] + j,
                          block_at(a, at)[width * i + j]);
  return factorize(ctx, self);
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
