#include "Linear/Eigen/columns.h"
#include "Core/memory.h"
#include "Linear/Vectors/device_kernels.h"

enum { MOST_SLICES = 64, SHORTEST_SLICE = 1024 };

static int64_t slice_count(int64_t size) {
  return min64(max64(size / SHORTEST_SLICE, 1), MOST_SLICES);
}

/* The last slice reaches into the zeros that pad a vector. */
static int64_t slice_start(int64_t size, int64_t slice) {
  return divide_up(size, MAXIMUM_LANES) * slice / slice_count(size) * MAXIMUM_LANES;
}

static void multiply_on_host(context *ctx, int count, const vector *a, const vector *b,
                             double *products) {
  const int64_t size = a->size, slices = slice_count(size), n = count;
  const column_loops *loops = ISA_CALL(ctx, loops_on_columns);
  double *parts = NEW_ZEROED(ctx, double, slices *n *n);
  if (failed(ctx))
    return;
  PARALLEL_TASKS(ctx)
  for (int64_t slice = 0; slice < slices; slice++)
    loops->add_products(count, a, b, slice_start(size, slice), slice_start(size, slice + 1),
                        parts + slice * n * n);
  PARALLEL_FOR(ctx)
  for (int64_t pair = 0; pair < n * n; pair++) {
    double sum = 0;
    for (int64_t slice = 0; slice < slices; slice++)
      sum += parts[slice * n * n + pair];
    products[pair] = sum;
  }
  release(ctx, parts);
}

/* Their owners count them. */
static void take_out_copies(context *ctx, halo *shared, int64_t n, const vector *a, const vector *b,
                            double *products) {
  const int64_t length = shared->copies.count;
  double *copies = NEW(ctx, double, 2 * n * length);
  for (int64_t i = 0; i < 2 * n && !failed(ctx); i++)
    read_listed(ctx, &shared->copies, i < n ? a[i] : b[i - n], copies + i * length);
  if (failed(ctx))
    return;
  PARALLEL_TASKS(ctx)
  for (int64_t i = 0; i < n; i++)
    for (int64_t j = 0; j <= i; j++)
      for (int64_t k = 0; k < length; k++)
        products[i * n + j] -= copies[i * length + k] * copies[(n + j) * length + k];
  release(ctx, copies);
}

bool multiply_columns(context *ctx, halo *shared, int count, const vector *a, const vector *b,
                      double *products) {
  const int64_t n = count;
  (a->device ? ctx->device->linear[DOUBLE]->multiply_columns : multiply_on_host)(ctx, count, a, b,
                                                                                 products);
  if (shared)
    take_out_copies(ctx, shared, n, a, b, products);
  if (failed(ctx))
    return false;
  for (int64_t i = 0; i < n; i++)
    for (int64_t j = 0; j < i; j++)
      products[j * n + i] = products[i * n + j];
  return !shared || reduce_over_ranks(ctx, products, n * n, ARETE_SUM);
}

void combine_columns(context *ctx, int count, const vector *columns, int results,
                     const double *factors) {
  if (columns->device) {
    ctx->device->linear[DOUBLE]->combine_columns(ctx, count, columns, results, factors);
    return;
  }
  const int64_t size = columns->size;
  const column_loops *loops = ISA_CALL(ctx, loops_on_columns);
  PARALLEL_TASKS(ctx)
  for (int64_t slice = 0; slice < slice_count(size); slice++)
    loops->combine(count, columns, results, factors, slice_start(size, slice),
                   slice_start(size, slice + 1));
}
