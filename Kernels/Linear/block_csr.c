#include "Linear/block_csr.h"

static void share_rows(context *ctx, const csr *a, vector x, vector y, bool magnitudes) {
  const int parts = a->start[a->rows] < 4000 ? 1 : ctx->threads;
#pragma omp parallel for num_threads(ctx->threads) if (parts > 1)
  for (int part = 0; part < parts; part++)
    ISA_CALL(ctx, multiply_blocks)
  (a, x.data, y.data, magnitudes, first_row_of_part(a, part, parts),
   first_row_of_part(a, part + 1, parts));
}

static void apply_product(context *ctx, const void *a, vector x, vector y) {
  share_rows(ctx, a, x, y, false);
}

static void apply_magnitudes(context *ctx, const void *a, vector x, vector y) {
  share_rows(ctx, a, x, y, true);
}

linear_map block_csr_product(const block_csr *self) {
  return (linear_map){apply_product, &self->blocks};
}
linear_map block_csr_magnitudes(const block_csr *self) {
  return (linear_map){apply_magnitudes, &self->blocks};
}
