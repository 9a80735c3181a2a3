#include "Linear/csr.h"
#include "Core/grouping.h"
#include "Core/memory.h"

#include <math.h>
#include <string.h>

bool begin_csr(context *ctx, csr *self, int32_t rows, int32_t columns) {
  *self = (csr){.rows = rows, .columns = columns, .sides = 1, .start = NEW(ctx, int64_t, rows + 1)};
  return self->start;
}

bool finish_csr_lengths(context *ctx, csr *self) {
  const int64_t entries = counts_to_offsets(self->start, self->rows);
  self->column = NEW(ctx, int32_t, entries);
  self->value = NEW(ctx, double, entries);
  return self->column && self->value;
}

void release_csr(context *ctx, csr *self) {
  release(ctx, self->start);
  release(ctx, self->column);
  release(ctx, self->value);
  *self = (csr){0};
}

typedef struct row_block {
  list column, value;
} row_block;

bool build_csr(context *ctx, csr *self, int32_t rows, int32_t columns, int32_t longest,
               row_function *write_row, const void *user) {
  const int64_t count = min64(4 * (int64_t)ctx->threads, rows / 1024 + 1);
  row_block *blocks = NEW_ZEROED(ctx, row_block, count);
  if (!blocks || !begin_csr(ctx, self, rows, columns))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t block = 0; block < count; block++) {
    const int32_t first = (int32_t)(rows * block / count),
                  end = (int32_t)(rows * (block + 1) / count);
    row_block own = {0};
    for (int32_t row = first; row < end; row++) {
      /* After a sample of the rows, room for the likely whole. */
      const int64_t room = own.column.count + longest +
                           (row == first + 256 ? own.column.count * (end - first) / 200 : 0);
      if ((room > own.column.capacity || row == first) &&
          !(list_grow(ctx, &own.column, room, sizeof(int32_t)) &&
            list_grow(ctx, &own.value, room, sizeof(double))))
        break;
      self->start[row] = write_row(user, row, (int32_t *)own.column.items + own.column.count,
                                   (double *)own.value.items + own.value.count);
      own.value.count = own.column.count += self->start[row];
    }
    blocks[block] = own;
  }
  if (failed(ctx) || !finish_csr_lengths(ctx, self))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t block = 0; block < count; block++) {
    const row_block own = blocks[block];
    const int64_t at = self->start[rows * block / count];
    if (own.column.count > 0) {
      memcpy(self->column + at, own.column.items, (size_t)own.column.count * sizeof(int32_t));
      memcpy(self->value + at, own.value.items, (size_t)own.value.count * sizeof(double));
    }
    RELEASE(ctx, own.column.items, own.value.items);
  }
  release(ctx, blocks);
  return true;
}

bool transpose_csr(context *ctx, const csr *a, csr *result) {
  const int64_t entries = a->start[a->rows];
  int32_t *row_of = NEW(ctx, int32_t, entries);
  groups by_column = {0};
  if (!row_of || !group_by_key(ctx, a->column, entries, a->columns, &by_column) ||
      !begin_csr(ctx, result, a->columns, a->rows))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++)
    for (int64_t at = a->start[row]; at < a->start[row + 1]; at++)
      row_of[at] = row;
  for (int32_t column = 0; column < a->columns; column++)
    result->start[column] = by_column.start[column + 1] - by_column.start[column];
  result->sides = a->sides;
  if (!finish_csr_lengths(ctx, result))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t at = 0; at < entries; at++) {
    result->column[at] = row_of[by_column.items[at]];
    result->value[at] = a->value[by_column.items[at]];
  }
  release(ctx, row_of);
  release_groups(ctx, &by_column);
  return true;
}

typedef struct product {
  csr a, b;
  int64_t stride;    /* from one thread's share of the next two to another's */
  int32_t *last_row; /* that met each column */
  double *sums;
} product;

/* Gustavson's product, without a branch on whether a column is new, which no predictor could guess.
 */
static int32_t write_product_row(const void *user, int32_t row, int32_t *met, double *value) {
  const product *self = user;
  const csr a = self->a, b = self->b;
  int32_t *last_row = self->last_row + omp_get_thread_num() * self->stride, length = 0;
  double *sums = self->sums + omp_get_thread_num() * self->stride;
  for (int64_t i = a.start[row]; i < a.start[row + 1]; i++) {
    const double factor = a.value[i];
    for (int64_t j = b.start[a.column[i]], end = b.start[a.column[i] + 1]; j < end; j++) {
      const int32_t column = b.column[j];
      met[length] = column;
      length += last_row[column] != row;
      last_row[column] = row;
      sums[column] += factor * b.value[j];
    }
  }
  for (int32_t i = 0; i < length; i++) {
    value[i] = sums[met[i]];
    sums[met[i]] = 0;
  }
  return length;
}

static int64_t longest_row(const csr *a) {
  int64_t longest = 0;
  for (int32_t row = 0; row < a->rows; row++)
    longest = max64(longest, a->start[row + 1] - a->start[row]);
  return longest;
}

bool multiply_csr(context *ctx, const csr *a, const csr *b, csr *result) {
  const int64_t stride = b->columns + 16,
                longest = min64(longest_row(a) * longest_row(b), b->columns) + 1;
  const product work = {*a, *b, stride, NEW_UNSET(ctx, int32_t, ctx->threads * stride),
                        NEW_ZEROED(ctx, double, ctx->threads *stride)};
  if (!work.last_row || !work.sums ||
      !build_csr(ctx, result, a->rows, b->columns, (int32_t)longest, write_product_row, &work))
    return false;
  result->sides = a->sides;
  RELEASE(ctx, work.last_row, work.sums);
  return true;
}

/* A row costs as much as two more entries. */
int32_t first_row_of_part(const csr *a, int part, int parts) {
  const int64_t work = (a->start[a->rows] + 2 * (int64_t)a->rows) * part / parts;
  int64_t low = 0, high = a->rows;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (a->start[middle] + 2 * middle < work)
      low = middle + 1;
    else
      high = middle;
  }
  return (int32_t)low;
}

static void apply_product(context *ctx, const void *matrix, vector x, vector y) {
  const csr *a = matrix;
  const int parts = a->start[a->rows] < 20000 ? 1 : ctx->threads;
#pragma omp parallel for num_threads(ctx->threads) if (parts > 1)
  for (int part = 0; part < parts; part++)
    ISA_CALL(ctx, multiply_rows)
  (a, x, y, first_row_of_part(a, part, parts), first_row_of_part(a, part + 1, parts));
}

static void apply_magnitudes(context *ctx, const void *matrix, vector x, vector y) {
  const csr *a = matrix;
  const double *source = x.data;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < y.size; i++) {
    double sum = 0;
    for (int64_t at = a->start[i / a->sides]; at < a->start[i / a->sides + 1]; at++)
      sum += fabs(a->value[at] * source[a->sides * (int64_t)a->column[at] + i % a->sides]);
    ((double *)y.data)[i] = sum;
  }
}

linear_map csr_product(const csr *self) { return (linear_map){apply_product, self}; }
linear_map csr_magnitudes(const csr *self) { return (linear_map){apply_magnitudes, self}; }
