#include "Linear/Matrices/csr.h"
#include "Core/grouping.h"

bool begin_csr(context *ctx, csr *self, int32_t rows, int32_t columns) {
  *self = (csr){.rows = rows, .columns = columns, .sides = 1, .start = NEW(ctx, int64_t, rows + 1)};
  return self->start;
}

bool finish_csr_lengths(context *ctx, csr *self) {
  const int64_t entries = counts_to_offsets(ctx, self->start, self->rows);
  self->column = NEW(ctx, int32_t, entries);
  self->value = NEW(ctx, double, entries);
  return self->column && self->value;
}

void release_csr(context *ctx, csr *self) {
  RELEASE(ctx, self->start, self->column, self->value);
  release_copies(ctx, self->copies);
  *self = (csr){0};
}

bool transpose_blocks(context *ctx, const csr *a, int64_t components, csr *result) {
  const int64_t entries = a->start[a->rows], numbers = components * components;
  int32_t *row_of = NEW(ctx, int32_t, entries);
  groups by_column = {0};
  if (!row_of || !group_by_key(ctx, a->column, entries, a->columns, &by_column) ||
      !begin_csr(ctx, result, a->columns, a->rows) ||
      !(result->column = NEW(ctx, int32_t, entries)) ||
      !(result->value = NEW(ctx, double, entries *numbers + 1)))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++)
    for (int64_t at = a->start[row]; at < a->start[row + 1]; at++)
      row_of[at] = row;
  for (int32_t column = 0; column <= a->columns; column++)
    result->start[column] = by_column.start[column];
  PARALLEL_FOR(ctx)
  for (int64_t at = 0; at < entries; at++) {
    const int64_t source = by_column.items[at];
    result->column[at] = row_of[source];
    for (int64_t i = 0; i < components; i++)
      for (int64_t j = 0; j < components; j++)
        result->value[at * numbers + i * components + j] =
            a->value[source * numbers + j * components + i];
  }
  result->value[entries * numbers] = 0;
  result->sides = a->sides;
  RELEASE(ctx, row_of, by_column.start, by_column.items);
  return true;
}

/* Gustavson's product. last_row[c] is the row that last met column c. */
static int64_t product_row_length(const csr *a, const csr *b, int32_t row, int32_t *last_row) {
  int64_t length = 0;
  for (int64_t i = a->start[row]; i < a->start[row + 1]; i++)
    for (int64_t j = b->start[a->column[i]], end = b->start[a->column[i] + 1]; j < end; j++) {
      length += last_row[b->column[j]] != row;
      last_row[b->column[j]] = row;
    }
  return length;
}

/* Without a branch on whether a column is new, which no predictor could guess. */
static void fill_product_row(const csr *a, const csr *b, int32_t row, int32_t *last_row,
                             double *sums, int32_t *met, csr *result) {
  const int32_t stamp = -2 - row;
  int32_t length = 0;
  for (int64_t i = a->start[row]; i < a->start[row + 1]; i++) {
    const double factor = a->value[i];
    for (int64_t j = b->start[a->column[i]], end = b->start[a->column[i] + 1]; j < end; j++) {
      const int32_t column = b->column[j];
      met[length] = column;
      length += last_row[column] != stamp;
      last_row[column] = stamp;
      sums[column] += factor * b->value[j];
    }
  }
  for (int32_t i = 0; i < length; i++) {
    result->column[result->start[row] + i] = met[i];
    result->value[result->start[row] + i] = sums[met[i]];
    sums[met[i]] = 0;
  }
}

bool begin_product(context *ctx, const csr *a, const csr *b, csr *result) {
  const int64_t stride = b->columns + 16;
  int32_t *last_row = NEW_UNSET(ctx, int32_t, ctx->threads * stride);
  if (!last_row || !begin_csr(ctx, result, a->rows, b->columns))
    return false;
  result->sides = a->sides;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++)
    result->start[row] = product_row_length(a, b, row, last_row + omp_get_thread_num() * stride);
  release(ctx, last_row);
  return true;
}

bool multiply_csr(context *ctx, const csr *a, const csr *b, csr *result) {
  const int64_t stride = b->columns + 16;
  int32_t *last_row = NEW_UNSET(ctx, int32_t, ctx->threads * stride);
  int32_t *met = NEW(ctx, int32_t, ctx->threads * stride);
  double *sums = NEW_ZEROED(ctx, double, ctx->threads *stride);
  if (!last_row || !met || !sums || !begin_product(ctx, a, b, result) ||
      !finish_csr_lengths(ctx, result))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++) {
    const int64_t own = omp_get_thread_num() * stride;
    fill_product_row(a, b, row, last_row + own, sums + own, met + own, result);
  }
  RELEASE(ctx, last_row, met, sums);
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
  if (x.device) {
    const matrix_rows rows = rows_of_csr(a, 1);
    multiply_on_device(ctx, &rows, x, y, false);
    return;
  }
  const int parts = a->start[a->rows] < 20000 ? 1 : team_size(ctx);
#pragma omp parallel for num_threads(team_size(ctx)) if (parts > 1)
  for (int part = 0; part < parts; part++)
    ISA_CALL(ctx, multiply_rows)
  (a, x, y, first_row_of_part(a, part, parts), first_row_of_part(a, part + 1, parts));
}

void multiply_magnitudes(context *ctx, matrix_rows a, vector x, vector y) {
  const double *value = a.values.data, *source = x.data;
  const int64_t n = a.components, width = n * a.sides;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < y.size; i++) {
    double sum = 0;
    for (int64_t at = a.start[i / width]; at < a.start[i / width + 1]; at++)
      for (int64_t k = 0, first = width * a.column[at] + i % a.sides; k < n; k++)
        sum += fabs(value[(at * n + i % n) * n + k] * source[first + k]);
    ((double *)y.data)[i] = sum;
  }
}

static void apply_magnitudes(context *ctx, const void *a, vector x, vector y) {
  multiply_magnitudes(ctx, rows_of_csr(a, 1), x, y);
}

linear_map csr_product(const csr *self) { return (linear_map){apply_product, self}; }
linear_map csr_magnitudes(const csr *self) { return (linear_map){apply_magnitudes, self}; }
