#include "Linear/Direct/lu.h"
#include "Core/memory.h"

#include <float.h>

bool create_lu(context *ctx, int64_t size, dense_lu *self) {
  /* An odd number of cache lines keeps a row's entries out of each other's cache sets. */
  const int64_t tiles = divide_up(size, LU_TILE), padded = tiles * LU_TILE,
                stride = (tiles | 1) * LU_TILE;
  *self = (dense_lu){size,
                     padded,
                     stride,
                     NEW_ZEROED(ctx, double, padded *stride),
                     NEW(ctx, double, padded),
                     NEW(ctx, int32_t, padded)};
  for (int64_t i = size; !failed(ctx) && i < padded; i++)
    *lu_entry(self, i, i) = 1;
  return !failed(ctx);
}

void release_lu(context *ctx, dense_lu *self) {
  RELEASE(ctx, self->values, self->work, self->pivot);
  *self = (dense_lu){0};
}

/* A pivot is judged against the entries above it, from which it was left over. */
static bool has_pivot(const dense_lu *self, int64_t column) {
  const double *entries = lu_entry(self, 0, column);
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (int64_t row = 0; row < column; row++)
    largest = greater(largest, fabs(entries[row]));
  return fabs(entries[column]) > 8 * (double)self->size * DBL_EPSILON * largest &&
         isfinite(entries[column]);
}

/* The next panel is updated first and factorized at once, while other threads update the rest. */
bool factorize_lu(context *ctx, dense_lu *self, const char *advice) {
  const int64_t n = self->padded, room = n * LU_PANEL;
  double *packed = NEW(ctx, double, 2 * room);
  if (!packed)
    return false;
  ISA_CALL(ctx, factorize_panel)(self, 0, packed);
  for (int64_t first = 0, turn = 0; first + LU_PANEL < n && keep_going(ctx, 0);
       first += LU_PANEL, turn ^= 1) {
    PARALLEL_TASKS(ctx)
    for (int64_t later = first + LU_PANEL; later < n; later += LU_PANEL) {
      ISA_CALL(ctx, update_panel)(self, first, packed + turn * room, later);
      if (later == first + LU_PANEL)
        ISA_CALL(ctx, factorize_panel)(self, later, packed + (turn ^ 1) * room);
    }
  }
  release(ctx, packed);
  int64_t missing = 0;
#pragma omp parallel for schedule(guided) num_threads(team_size(ctx)) reduction(+ : missing)
  for (int64_t column = 0; column < self->size; column++)
    missing += !has_pivot(self, column);
  return !failed(ctx) &&
         (missing == 0 ||
          refuse(ctx, "The LU factorization found the matrix singular. %s", advice));
}

bool factorize_blocks_lu(context *ctx, const block_csr *a, dense_lu *self, const char *advice) {
  const int64_t components = a->components;
  if (!create_lu(ctx, components * a->blocks.rows, self))
    return false;
  for (int64_t row = 0; row < a->blocks.rows; row++)
    for (int64_t at = a->blocks.start[row]; at < a->blocks.start[row + 1]; at++)
      for (int64_t k = 0; k < components * components; k++)
        *lu_entry(self, components * row + k / components,
                  components * a->blocks.column[at] + k % components) = block_at(a, at)[k];
  for (int64_t i = 0; i < self->size; i++)
    *lu_entry(self, i, i) += diagonal_entry(a, i) == 0;
  return factorize_lu(ctx, self, advice);
}

static void solve(context *ctx, const void *factor, vector b, vector x) {
  const dense_lu *self = factor;
  for (int64_t i = 0; i < self->padded; i++)
    self->work[i] = i < self->size ? read_entry(b, i) : 0;
  ISA_CALL(ctx, substitute_lu)(self, self->work);
  for (int64_t i = 0; i < self->size; i++)
    write_entry(x, i, self->work[i]);
}

linear_map lu_solver(const dense_lu *self) { return (linear_map){solve, self}; }
