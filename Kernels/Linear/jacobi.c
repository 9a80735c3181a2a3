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

/* Column after column. */
vector inverse_diagonal_blocks_of(context *ctx, const block_csr *a) {
  const vector result = new_vector(ctx, 9 * (int64_t)a->blocks.rows, SINGLE);
  float *inverse = result.data;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < (inverse ? a->blocks.rows : 0); row++) {
    const double *block = a->blocks.value + 9 * a->blocks.start[row];
    const vec3 rows[3] = {from_doubles(block), from_doubles(block + 3), from_doubles(block + 6)};
    const double determinant = dot3(rows[0], cross3(rows[1], rows[2]));
    for (int64_t k = 0; k < 3 && determinant != 0; k++)
      to_floats(inverse + 9 * row + 3 * k,
                scale3(1 / determinant, cross3(rows[(k + 1) % 3], rows[(k + 2) % 3])));
  }
  return result;
}

static void solve_blocks(context *ctx, const void *inverse_blocks, vector r, vector z) {
  const float *inverse = ((const vector *)inverse_blocks)->data, *source = r.data;
  float *target = z.data;
#pragma omp parallel for num_threads(ctx->threads) if (z.size > 8192)
  for (int64_t at = 0; at < z.size; at += 3)
    for (int k = 0; k < 3; k++)
      target[at + k] = inverse[3 * at + k] * source[at] + inverse[3 * at + 3 + k] * source[at + 1] +
                       inverse[3 * at + 6 + k] * source[at + 2];
}

linear_map block_jacobi_preconditioner(const vector *inverse_blocks) {
  return (linear_map){solve_blocks, inverse_blocks};
}
