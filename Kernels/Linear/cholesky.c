#include "Linear/cholesky.h"
#include "Core/memory.h"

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

static void solve(context *ctx, const void *factor, vector b, vector x) {
  const cholesky *self = factor;
  const int sides = self->right_hand_sides;
  for (int side = 0; side < sides; side++) {
    for (int64_t i = 0; i < self->size; i++)
      self->work[i] = ((const float *)b.data)[i * sides + side];
    ISA_CALL(ctx, substitute)(self, self->work);
    for (int64_t i = 0; i < self->size; i++)
      ((float *)x.data)[i * sides + side] = (float)self->work[i];
  }
}

linear_map cholesky_solver(const cholesky *self) { return (linear_map){solve, self}; }
