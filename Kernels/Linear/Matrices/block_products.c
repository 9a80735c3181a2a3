#include "Core/grouping.h"
#include "Linear/Matrices/block_csr.h"

/* Of one thread. `place` is -1 for every column between two rows. */
typedef struct row_work {
  int32_t *place;
  uint64_t *columns;
} row_work;

static int32_t list_columns(const csr *a, const csr *b, int32_t row, bool square, row_work work) {
  int32_t count = square;
  if (square)
    work.place[work.columns[0] = row] = 0;
  for (int64_t i = a->start[row]; i < a->start[row + 1]; i++)
    for (int64_t j = b->start[a->column[i]], end = b->start[a->column[i] + 1]; j < end; j++) {
      work.columns[count] = b->column[j];
      count += work.place[b->column[j]] < 0;
      work.place[b->column[j]] = 0;
    }
  if (square)
    sort_words(work.columns + 1, count - 1);
  return count;
}

static inline __attribute__((always_inline)) void add_row(const block_csr *a, const block_csr *b,
                                                          int64_t components, int32_t row,
                                                          const int32_t *place,
                                                          double *restrict sums) {
  for (int64_t i = a->blocks.start[row]; i < a->blocks.start[row + 1]; i++) {
    const double *left = block_at(a, i);
    const int64_t *range = b->blocks.start + a->blocks.column[i];
    for (int64_t j = range[0]; j < range[1]; j++) {
      const double *right = b->blocks.value + j * components * components;
      double *sum = sums + place[b->blocks.column[j]] * components * components;
#pragma GCC unroll 9
      for (int64_t k = 0; k < components * components; k++) {
        const double *along = left + k / components * components, *down = right + k % components;
        sum[k] += along[0] * down[0] + along[1] * down[components] +
                  (components == 3 ? along[2] * down[6] : 0);
      }
    }
  }
}

bool multiply_block_matrices(context *ctx, const block_csr *a, const block_csr *b, bool square,
                             block_csr *result) {
  const int64_t stride = b->blocks.columns + 16;
  const row_work all = {NEW_UNSET(ctx, int32_t, ctx->threads * stride),
                        NEW(ctx, uint64_t, ctx->threads * stride)};
  *result = (block_csr){.components = a->components};
  if (failed(ctx) || !begin_product(ctx, &a->blocks, &b->blocks, &result->blocks) ||
      !finish_block_lengths(ctx, result))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->blocks.rows; row++) {
    if (row % 256 == 0 ? !keep_going(ctx, 0) : failed(ctx))
      continue;
    const int64_t own = omp_get_thread_num() * stride, first = result->blocks.start[row];
    const row_work work = {all.place + own, all.columns + own};
    const int32_t count = list_columns(&a->blocks, &b->blocks, row, square, work);
    for (int32_t i = 0; i < count; i++)
      work.place[result->blocks.column[first + i] = (int32_t)work.columns[i]] = i;
    if (a->components == 2)
      add_row(a, b, 2, row, work.place, block_at(result, first));
    else
      add_row(a, b, 3, row, work.place, block_at(result, first));
    for (int32_t i = 0; i < count; i++)
      work.place[work.columns[i]] = -1;
  }
  RELEASE(ctx, all.place, all.columns);
  return keep_going(ctx, 0);
}

bool galerkin_product(context *ctx, const block_csr *a, const block_csr *prolongation,
                      block_csr *restriction, block_csr *coarse) {
  block_csr half = {0};
  *restriction = (block_csr){.components = prolongation->components};
  if (!transpose_blocks(ctx, &prolongation->blocks, prolongation->components,
                        &restriction->blocks) ||
      !multiply_block_matrices(ctx, restriction, a, false, &half) ||
      !multiply_block_matrices(ctx, &half, prolongation, true, coarse))
    return false;
  release_block_csr(ctx, &half);
  return true;
}
