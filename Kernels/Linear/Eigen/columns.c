#include "Linear/Eigen/columns.h"
#include "Core/memory.h"

enum { MOST_SLICES = 64, SHORTEST_SLICE = 1024 };

static int64_t slice_count(int64_t size) {
  return min64(max64(size / SHORTEST_SLICE, 1), MOST_SLICES);
}

/* The last slice reaches into the zeros that pad a vector. */
static int64_t slice_start(int64_t size, int64_t slice) {
  return divide_up(size, MAXIMUM_LANES) * slice / slice_count(size) * MAXIMUM_LANES;
}

bool multiply_columns(context *ctx, const halo *shared, int count, const vector *a, const vector *b,
                      double *products) {
  const int64_t size = a->size, slices = slice_count(size), n = count;
  const column_loops *loops = ISA_CALL(ctx, loops_on_columns);
  double *parts = NEW_ZEROED(ctx, double, slices *n *n);
  if (failed(ctx))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t slice = 0; slice < slices; slice++)
    loops->add_products(count, a, b, slice_start(size, slice), slice_start(size, slice + 1),
                        parts + slice * n * n);
  PARALLEL_TASKS(ctx)
  for (int64_t i = 0; i < n; i++)
    for (int64_t j = 0; j <= i; j++) {
      double sum = 0;
      for (int64_t slice = 0; slice < slices; slice++)
        sum += parts[(slice * n + i) * n + j];
      for (int64_t k = 0; shared && k < shared->copies.count; k++)
        sum -=
            read_entry(a[i], shared->copies.index[k]) * read_entry(b[j], shared->copies.index[k]);
      products[i * n + j] = products[j * n + i] = sum;
    }
  release(ctx, parts);
  return !shared || reduce_over_ranks(ctx, products, n * n, ARETE_SUM);
}

void combine_columns(context *ctx, int count, const vector *columns, int results,
                     const double *factors) {
  const int64_t size = columns->size;
  const column_loops *loops = ISA_CALL(ctx, loops_on_columns);
  PARALLEL_TASKS(ctx)
  for (int64_t slice = 0; slice < slice_count(size); slice++)
    loops->combine(count, columns, results, factors, slice_start(size, slice),
                   slice_start(size, slice + 1));
}
