// The operations of columns.h, in tiles of columns that stay in a thread's registers.
#include "Parallel/Device/tables.cuh"

extern "C" {
#include "Linear/Vectors/device_kernels.h"
}

namespace {

#ifdef WIDE_DOUBLE

constexpr int64_t Side = 4;

// Whole tiles: the last column repeats.
device_block *upload_addresses(context *ctx, int count, const vector *columns) {
  const int64_t padded = Side * divide_up(count, Side);
  auto *addresses = NEW(ctx, void *, padded);
  for (int64_t i = 0; addresses && i < padded; i++)
    addresses[i] = device_address(columns[min64(i, count - 1)].device);
  device_block *copy = UPLOADED(ctx, addresses, padded);
  release(ctx, addresses);
  return copy;
}

// Each part of a tile takes every so-manyth entry, so that a warp reads neighbouring ones.
void multiply_columns_here(context *ctx, int count, const vector *a, const vector *b,
                           double *products) {
  constexpr int64_t Threads = 1 << 18, ShortestPart = 256;
  const int64_t size = a->size, tiles = divide_up(count, Side), n = count,
                parts = max64(min64(Threads / max64(tiles * tiles, 1), size / ShortestPart), 1);
  device_block *left_block = upload_addresses(ctx, count, a),
               *right_block = upload_addresses(ctx, count, b),
               *part_block = device_allocate(ctx, parts * n * n, sizeof(double)),
               *sum_block = device_allocate(ctx, n * n, sizeof(double));
  const on_device<const double *const> left(left_block), right(right_block);
  const on_device<double> of_part(part_block), sums(sum_block);
  for_each_index(ctx, tiles * tiles * parts, [=] DEVICE(int64_t index) {
    const int64_t part = index % parts, row = index / parts / tiles * Side,
                  column = index / parts % tiles * Side;
    double sum[Side][Side] = {{0}};
    for (int64_t at = part; column <= row && at < size; at += parts) {
      UNROLL
      for (int k = 0; k < Side * Side; k++)
        sum[k / Side][k % Side] += left[row + k / Side][at] * right[column + k % Side][at];
    }
    UNROLL
    for (int k = 0; k < Side * Side; k++)
      if (row + k / Side < n && column + k % Side < n)
        of_part[(part * n + row + k / Side) * n + column + k % Side] = sum[k / Side][k % Side];
  });
  for_each_index(ctx, n * n, [=] DEVICE(int64_t pair) {
    double sum = 0;
    for (int64_t part = 0; part < parts; part++)
      sum += of_part[part * n * n + pair];
    sums[pair] = sum;
  });
  download(ctx, sum_block, 0, n * n * int64_t(sizeof(double)), products);
  release_all(ctx, {left_block, right_block, part_block, sum_block});
}

// Run after run, since the results replace what they are made of.
void combine_columns_here(context *ctx, int count, const vector *columns, int results,
                          const double *factors) {
  const int64_t size = columns->size, n = count, longest = min64(size, 1 << 18);
  device_block *column_block = upload_addresses(ctx, count, columns),
               *factor_block = UPLOADED(ctx, factors, results * n),
               *found_block = device_allocate(ctx, results * longest, sizeof(double));
  const on_device<double *const> column(column_block);
  const on_device<const double> factor(factor_block);
  const on_device<double> found(found_block);
  for (int64_t first = 0; first < size; first += longest) {
    const int64_t length = min64(longest, size - first);
    for_each_index(ctx, divide_up(results, Side) * length, [=] DEVICE(int64_t index) {
      const int64_t at = index % length, result = index / length * Side;
      double sum[Side] = {0};
      for (int64_t j = 0; j < n; j++) {
        UNROLL
        for (int k = 0; k < Side; k++)
          sum[k] += factor[min64(result + k, results - 1) * n + j] * column[j][first + at];
      }
      UNROLL
      for (int k = 0; k < Side; k++)
        if (result + k < results)
          found[(result + k) * length + at] = sum[k];
    });
    for_each_index(ctx, results * length, [=] DEVICE(int64_t index) {
      column[index / length][first + index % length] = found[index];
    });
  }
  release_all(ctx, {column_block, factor_block, found_block});
}

#else
constexpr auto multiply_columns_here = nullptr, combine_columns_here = nullptr;
#endif

} // namespace
