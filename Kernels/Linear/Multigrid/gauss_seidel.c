#include "Linear/Multigrid/gauss_seidel.h"

enum { ROWS_PER_TASK = 128 };

static void sweep_on_device(context *ctx, const gauss_seidel *self, vector b, vector x,
                            bool backward) {
  const matrix_rows rows = rows_of_blocks(self->matrix);
  const device_matrix copy = on_the_device(ctx, &rows, x.precision);
  for (int32_t step = 0; step < self->colour_count; step++) {
    const int32_t *range = self->rows.start + (backward ? self->colour_count - 1 - step : step);
    ctx->device->linear[x.precision]->relax(ctx, &copy, b, x, backward, self->device_rows, range[0],
                                            range[1]);
  }
}

static void sweep_colours(context *ctx, const void *smoother, vector b, vector x, bool from_zero,
                          bool backward) {
  const gauss_seidel *self = smoother;
  relax_blocks_function *const relax = PRECISION_CALL(ctx, x.precision, relax_blocks);
  if (from_zero)
    vector_zero(ctx, x);
  if (x.device) {
    sweep_on_device(ctx, self, b, x, backward);
    return;
  }
#pragma omp parallel num_threads(team_size(ctx)) if (block_count(self->matrix) > 40000)
  for (int32_t step = 0; step < self->colour_count; step++) {
    const int32_t colour = backward ? self->colour_count - 1 - step : step,
                  end = self->rows.start[colour + 1];
#pragma omp for
    for (int32_t first = self->rows.start[colour]; first < end; first += ROWS_PER_TASK)
      relax(self->matrix, b.data, x.data, backward, self->rows.items + first,
            (int32_t)min64(ROWS_PER_TASK, end - first));
  }
}

sweep prepare_gauss_seidel(context *ctx, const block_csr *matrix, const sharing *nodes,
                           gauss_seidel *self) {
  const csr *a = &matrix->blocks;
  int32_t *colour = NEW_UNSET(ctx, int32_t, a->rows), *taken_for = NEW_UNSET(ctx, int32_t, a->rows);
  if (!colour || !taken_for)
    return (sweep){0};
  *self = (gauss_seidel){.matrix = matrix};
  for (int32_t row = 0; row < a->rows; row++) {
    if (is_shared(nodes, row))
      continue;
    for (int64_t at = a->start[row]; at < a->start[row + 1]; at++)
      if (colour[a->column[at]] >= 0)
        taken_for[colour[a->column[at]]] = row;
    for (colour[row] = 0; taken_for[colour[row]] == row;)
      colour[row]++;
    self->colour_count = (int32_t)max64(self->colour_count, colour[row] + 1);
  }
  group_by_key(ctx, colour, a->rows, self->colour_count, &self->rows);
  RELEASE(ctx, colour, taken_for);
  if (ctx->device)
    self->device_rows = UPLOADED(ctx, self->rows.items, a->rows);
  return (sweep){sweep_colours, self, nodes != NULL};
}

void release_colours(context *ctx, gauss_seidel *self) {
  RELEASE(ctx, self->rows.start, self->rows.items, self->device_rows);
  *self = (gauss_seidel){0};
}
