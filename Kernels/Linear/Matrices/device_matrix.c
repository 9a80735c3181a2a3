#include "Linear/Matrices/device_matrix.h"
#include "Core/grouping.h"

static int64_t start_of(const matrix_rows *a, int64_t group) {
  return a->start ? a->start[group] : a->short_start[group];
}

static int64_t length_of(const matrix_rows *a, int64_t row) {
  return row < a->rows ? start_of(a, row / a->interleaved + 1) - start_of(a, row / a->interleaved)
                       : 0;
}

/* Padding repeats the row's last column, which is in cache, and which no other thread relaxes. */
static void fill_row(const matrix_rows *a, int64_t row, const int64_t *start, int32_t *column,
                     vector values) {
  const int64_t numbers = (int64_t)a->components * a->components, length = length_of(a, row),
                lane = row % WARP_ROWS;
  for (int64_t k = 0, entry = start[row / WARP_ROWS];
       length > 0 && entry < start[row / WARP_ROWS + 1]; k++, entry++) {
    const int64_t at = (start_of(a, row / a->interleaved) + min64(k, length - 1)) * a->interleaved +
                       row % a->interleaved;
    column[entry * WARP_ROWS + lane] = a->column[at];
    for (int64_t i = 0; k < length && i < numbers; i++)
      write_entry(values, (entry * numbers + i) * WARP_ROWS + lane,
                  read_entry(a->values, at * numbers + i));
  }
}

static device_block *upload_slices(context *ctx, const matrix_rows *a, precision kind) {
  const int64_t slices = divide_up(a->rows, WARP_ROWS);
  int64_t *start = NEW_ZEROED(ctx, int64_t, slices + 1);
  if (!start)
    return NULL;
  for (int64_t row = 0; row < a->rows; row++)
    start[row / WARP_ROWS] = max64(start[row / WARP_ROWS], length_of(a, row));
  const int64_t entries = WARP_ROWS * counts_to_offsets(ctx, start, slices);
  int32_t *column = NEW_ZEROED(ctx, int32_t, entries);
  const vector values = new_vector(ctx, entries * a->components * a->components, kind);
  const int64_t bytes[3] = {8 * (slices + 1), 4 * entries, values.size * (int64_t)bytes_of(kind)};
  device_block *block = device_allocate(ctx, bytes[0] + bytes[1] + bytes[2], 1);
  if (failed(ctx))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < a->rows; row++)
    fill_row(a, row, start, column, values);
  upload(ctx, start, block, 0, bytes[0]);
  upload(ctx, column, block, bytes[0], bytes[1]);
  upload(ctx, values.data, block, bytes[0] + bytes[1], bytes[2]);
  RELEASE(ctx, start, column, values.data);
  return block;
}

device_matrix on_the_device(context *ctx, const matrix_rows *a, precision kind) {
  device_block **copy = (device_block **)&a->copies[kind];
  if (!*copy)
    *copy = upload_slices(ctx, a, kind);
  return (device_matrix){*copy, a->rows, a->components, a->sides};
}

void multiply_on_device(context *ctx, const matrix_rows *a, vector x, vector y, bool add) {
  const device_matrix copy = on_the_device(ctx, a, x.precision);
  ctx->device->linear[x.precision]->multiply(ctx, &copy, x, y, add);
}

void release_copies(context *ctx, device_block *copies[2]) {
  RELEASE(ctx, copies[SINGLE], copies[DOUBLE]);
  copies[SINGLE] = copies[DOUBLE] = NULL;
}
