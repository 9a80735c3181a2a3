#include "Linear/Krylov/jacobi.h"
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

/* A zero on the diagonal stands for a constrained unknown, whose row and column are zeros. */
static void invert_block(const double *block, int components, vector result, int64_t first) {
  vec3 rows[3] = {make3(1, 0, 0), make3(0, 1, 0), make3(0, 0, 1)};
  for (int k = 0; k < components * components; k++)
    if (block[k / components * (components + INT64_C(1))] != 0)
      rows[k / components].at[k % components] = block[k];
  const double determinant = dot3(rows[0], cross3(rows[1], rows[2]));
  for (int k = 0; k < components * components; k++) {
    const int row = k / components, column = k % components;
    const double cofactor = cross3(rows[(column + 1) % 3], rows[(column + 2) % 3]).at[row];
    const bool constrained = determinant == 0 || block[(int64_t)row * (components + 1)] == 0;
    write_entry(result, first + k, constrained ? 0 : cofactor / determinant);
  }
}

vector inverse_diagonal_blocks_of(context *ctx, const block_csr *a, precision kind) {
  const int64_t numbers = (int64_t)a->components * a->components;
  const vector result = new_vector(ctx, numbers * a->blocks.rows, kind);
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < (result.data ? a->blocks.rows : 0); row++)
    invert_block(block_at(a, a->blocks.start[row]), a->components, result, numbers * row);
  return result;
}

vector inverse_point_diagonal_of(context *ctx, const block_csr *a, precision kind) {
  const int64_t components = a->components;
  const vector result = new_vector(ctx, components * a->blocks.rows, kind);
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
  const int64_t components = inverse.size / max64(z.size, 1);
#pragma omp parallel for num_threads(team_size(ctx)) if (z.size > 8192)
  for (int64_t first = 0; first < z.size; first += components)
    for (int64_t i = first; i < first + components; i++) {
      double sum = 0;
      for (int k = 0; k < components; k++)
        sum += read_entry(inverse, components * i + k) * read_entry(r, first + k);
      write_entry(z, i, sum);
    }
}

linear_map block_jacobi_preconditioner(const vector *inverse_blocks) {
  return (linear_map){solve_blocks, inverse_blocks};
}
