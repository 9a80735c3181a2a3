#include "Core/memory.h"
#include "Linear/vector_job.h"

#include <math.h>

/* Sums are taken block by block, so that they do not depend on the number of threads. */
enum { BLOCK = 4096, BLOCKS_WORTH_THREADS = 4 };

vector new_vector(context *ctx, int64_t size, precision kind) {
  return (vector){allocate_filled(ctx, size + MAXIMUM_LANES, bytes_of(kind), 0), size, kind};
}

number new_number(context *ctx, int64_t vector_size) {
  return (number){NEW_ZEROED(ctx, double, 1 + divide_up(vector_size, BLOCK))};
}

void release_vector(context *ctx, vector self) { release(ctx, self.data); }

void release_number(context *ctx, number self) { release(ctx, self.slots); }

static void run(context *ctx, const vector_job *job, double *sum) {
  run_vector_block_function *const run_block =
      PRECISION_CALL(ctx, job->operand[0].precision, run_vector_block);
  const int64_t size = job->operand[0].size, blocks = divide_up(size, BLOCK);
#pragma omp parallel for num_threads(ctx->threads) if (blocks >= BLOCKS_WORTH_THREADS)
  for (int64_t block = 0; block < blocks; block++) {
    const double share = run_block(job, block * BLOCK, min64(size, (block + 1) * BLOCK));
    if (sum)
      sum[1 + block] = share;
  }
  if (!sum)
    return;
  sum[0] = 0;
  for (int64_t block = 0; block < blocks; block++)
    sum[0] += sum[1 + block];
}

static double quotient(number above, number below) {
  const double ratio = above.slots[0] / below.slots[0];
  return isfinite(ratio) ? ratio : 0;
}

void vector_zero(context *ctx, vector y) { run(ctx, &(vector_job){ZERO, {y}, 0, 0, 0}, NULL); }

void vector_noise(context *ctx, vector y) { run(ctx, &(vector_job){NOISE, {y}, 0, 0, 0}, NULL); }

void vector_combine(context *ctx, double a, vector x, double b, vector y) {
  run(ctx, &(vector_job){COMBINE, {x, y}, a, b, 0}, NULL);
}

void vector_multiply(context *ctx, vector a, vector b, vector y) {
  run(ctx, &(vector_job){MULTIPLY, {a, b, y}, 0, 0, 0}, NULL);
}

void vector_narrow(context *ctx, double scale, vector x, vector y) {
  run(ctx, &(vector_job){NARROW, {y, x}, scale, 0, 0}, NULL);
}

void vector_dot(context *ctx, vector a, vector b, number result) {
  run(ctx, &(vector_job){DOT, {b, a}, 0, 0, 0}, result.slots);
}

void vector_copy(context *ctx, vector x, vector y) {
  run(ctx, &(vector_job){WIDEN, {x, y}, 0, 0, 0}, NULL);
}

void vector_advance(context *ctx, const advance *step) {
  const vector_job job = {ADVANCE,
                          {step->narrow, step->x, step->r, step->p, step->q},
                          quotient(step->above, step->below),
                          step->scale,
                          0};
  if (step->norm2.slots[0] > step->goal2 && (step->only_forward ? job.a > 0 : job.a != 0))
    run(ctx, &job, step->norm2.slots);
}

void vector_turn(context *ctx, const new_direction *step) {
  const double share = quotient(step->above, step->below);
  const vector_job job = {TURN,
                          {step->narrow, step->r, step->q, step->p},
                          share,
                          share * quotient(step->keep_above, step->keep_below),
                          step->scale};
  run(ctx, &job, NULL);
}

void vector_redirect(context *ctx, vector z, double factor, number above, number below, vector p) {
  run(ctx, &(vector_job){REDIRECT, {z, p}, factor * quotient(above, below), 0, 0}, NULL);
}

void vector_relax(context *ctx, const relaxation *step) {
  const vector_job job = {RELAX,
                          {step->x, step->update, step->b, step->product, step->inverse_diagonal},
                          step->keep,
                          step->gain,
                          0};
  run(ctx, &job, NULL);
}
