#include "Linear/jacobi.h"
#include "Core/vec3.h"

static void copy(context *ctx, const void *nothing, vector r, vector z) {
  (void)nothing;
  vector_combine(ctx, 1, r, 0, z);
}

linear_map no_preconditioner(void) { return (linear_map){copy, NULL}; }

vector inverse_diagonal_of(context *ctx, const csr *a) {
  const vector result = new_vector(ctx, (int64_t)a->sides * a->rows, SINGLE);
  float *inverse = result.data;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < (inverse ? a->rows : 0); row++)
    for (int side = 0; side < a->sides; side++)
      inverse[a->sides * row + side] =
          a->value[a->start[row]] != 0 ? (float)(1 / a->value[a->start[row]]) : 0;
  return result;
}

static void scale(context *ctx, const void *inverse_diagonal, vector r, vector z) {
  vector_multiply(ctx, *(const vector *)inverse_diagonal, r, z);
}

linear_map jacobi_preconditioner(const vector *inverse_diagonal) {
  return (linear_map){scale, inverse_diagonal};
}

/* A zero on the diagonal stands for a held unknown, whose row and column are zeros. */
static void invert_block(const double *block, int width, vector result, int64_t first) {
  vec3 rows[3] = {make3(1, 0, 0), make3(0, 1, 0), make3(0, 0, 1)};
  for (int k = 0; k < width * width; k++)
    if (block[k / width * (width + INT64_C(1))] != 0)
      rows[k / width].at[k % width] = block[k];
  const double determinant = dot3(rows[0], cross3(rows[1], rows[2]));
  for (int k = 0; k < width * width; k++) {
    const int row = k / width, column = k % width;
    const double cofactor = cross3(rows[(column + 1) % 3], rows[(column + 2) % 3]).at[row];
    const bool held = determinant == 0 || block[(int64_t)row * (width + 1)] == 0;
    write_entry(result, first + k, held ? 0 : cofactor / determinant);
  }
}

vector inverse_diagonal_blocks_of(context *ctx, const block_csr *a, precision kind) {
  const int64_t numbers = (int64_t)a->width * a->width;
  const vector result = new_vector(ctx, numbers * a->blocks.rows, kind);
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < (result.data ? a->blocks.rows : 0); row++)
    invert_block(block_at(a, a->blocks.start[row]), a->width, result, numbers * row);
  return result;
}

vector inverse_point_diagonal_of(context *ctx, const block_csr *a, precision kind) {
  const int64_t width = a->width;
  const vector result = new_vector(ctx, width * a->blocks.rows, kind);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < (result.data ? result.size : 0); i++) {
    const double diagonal = diagonal_entry(a, i);
    write_entry(result, i, diagonal > 1e-30 ? 1 / diagonal : 0);
  }
  return result;
}

static void solve_blocks(context *ctx, const void *inverse_blocks, vector r, vector z) {
  const vector inverse = *(const vector *)inverse_blocks;
  if (z.device) {
    ctx->device->linear[z.precision]->solve_blocks(ctx, inverse, r, z);
    return;
  }
  const int64_t width = inverse.size / max64(z.size, 1);
#pragma omp parallel for num_threads(team_size(ctx)) if (z.size > 8192)
  for (int64_t first = 0; first < z.size; first += width)
    for (int64_t i = first; i < first + width; i++) {
      double sum = 0;
      for (int k = 0; k < width; k++)
        sum += read_entry(inverse, width * i + k) * read_entry(r, first + k);
      write_entry(z, i, sum);
    }
}

linear_map block_jacobi_preconditioner(const vector *inverse_blocks) {
  return (linear_map){solve_blocks, inverse_blocks};
}
