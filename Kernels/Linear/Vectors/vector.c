#include "Linear/Vectors/device_kernels.h"
#include "Linear/Vectors/halo.h"

/* Sums are taken block by block, so that they do not depend on the number of threads. */
enum { BLOCK = 4096, BLOCKS_WORTH_THREADS = 4 };

vector new_vector(context *ctx, int64_t size, precision kind) {
  return (vector){allocate_filled(ctx, size + MAXIMUM_LANES, bytes_of(kind), 0), size, kind, NULL};
}

vector new_vector_on(context *ctx, bool on_device, int64_t size, precision kind) {
  if (!on_device)
    return new_vector(ctx, size, kind);
  const vector made = {NULL, size, kind, device_allocate(ctx, size, bytes_of(kind))};
  vector_zero(ctx, made);
  return made;
}

number new_number(context *ctx, vector like, halo *shared) {
  if (like.device)
    return (number){NULL, new_vector_on(ctx, true, 1 + SUM_PARTS, DOUBLE).device, shared};
  return (number){NEW_ZEROED(ctx, double, 1 + divide_up(like.size, BLOCK)), NULL, shared};
}

void release_vectors(context *ctx, const vector *all, size_t count) {
  for (size_t i = 0; i < count; i++)
    RELEASE(ctx, all[i].data, all[i].device);
}

void release_number(context *ctx, number self) { RELEASE(ctx, self.slots, self.device); }

double read_number(context *ctx, number self) {
  double value = self.slots ? self.slots[0] : 0;
  if (self.device)
    download(ctx, self.device, 0, sizeof value, &value);
  return value;
}

static bool read_factors(context *ctx, vector_job *job) {
  double values[JOB_NUMBERS];
  for (int k = 0; k < JOB_NUMBERS; k++)
    values[k] = read_number(ctx, job->numbers[k]);
  return apply_numbers(job, values);
}

static void run_here(context *ctx, vector_job job) {
  const precision kind = job.operand[0].precision;
  if (job.operand[0].device) {
    ctx->device->linear[kind]->run_job(ctx, &job);
    return;
  }
  double *sum = job.numbers[JOB_SUM].slots;
  if (!read_factors(ctx, &job))
    return;
  run_vector_block_function *const run_block = PRECISION_CALL(ctx, kind, run_vector_block);
  const int64_t size = job.operand[0].size, blocks = divide_up(size, BLOCK);
#pragma omp parallel for num_threads(team_size(ctx)) if (blocks >= BLOCKS_WORTH_THREADS)
  for (int64_t block = 0; block < blocks; block++) {
    const double share = run_block(&job, block * BLOCK, min64(size, (block + 1) * BLOCK));
    if (sum)
      sum[1 + block] = share;
  }
  if (!sum)
    return;
  sum[0] = 0;
  for (int64_t block = 0; block < blocks; block++)
    sum[0] += sum[1 + block];
}

static void run(context *ctx, vector_job job) {
  const number sum = job.numbers[JOB_SUM];
  vector_job trial = job;
  if (failed(ctx) || (sum.halo && !read_factors(ctx, &trial)))
    return;
  run_here(ctx, job);
  if (!sum.halo)
    return;
  const vector *factors = job.operand + (job.operation == DOT ? 0 : 2);
  const double total =
      complete_dot(ctx, sum.halo, factors[0], factors[job.operation == DOT], read_number(ctx, sum));
  if (sum.device)
    upload(ctx, &total, sum.device, 0, sizeof total);
  else
    sum.slots[0] = total;
}

void vector_zero(context *ctx, vector y) { run(ctx, (vector_job){ZERO, .operand = {y}}); }

void vector_noise(context *ctx, uint32_t seed, vector y) {
  run(ctx, (vector_job){NOISE, {y}, .a = seed});
}

void vector_combine(context *ctx, double a, vector x, double b, vector y) {
  run(ctx, (vector_job){COMBINE, {x, y}, .a = a, .b = b});
}

void vector_multiply(context *ctx, vector a, vector b, vector y) {
  run(ctx, (vector_job){MULTIPLY, .operand = {a, b, y}});
}

void vector_narrow(context *ctx, double scale, vector x, vector y) {
  run(ctx, (vector_job){NARROW, {y, x}, .a = scale});
}

void vector_dot(context *ctx, vector a, vector b, number result) {
  run(ctx, (vector_job){DOT, {b, a}, .numbers[JOB_SUM] = result});
}

void vector_copy(context *ctx, vector x, vector y) {
  run(ctx, (vector_job){WIDEN, .operand = {x, y}});
}

void vector_advance(context *ctx, const advance *step) {
  run(ctx, (vector_job){ADVANCE,
                        {step->narrow, step->x, step->r, step->p, step->q},
                        1,
                        step->scale,
                        step->goal2,
                        {step->above, step->below, [JOB_SUM] = step->norm2},
                        step->only_forward});
}

void update_bicgstab_direction(context *ctx, const bicgstab_direction *step) {
  run(ctx, (vector_job){BICGSTAB_DIRECTION,
                        {step->narrow, step->r, step->q, step->p},
                        1,
                        0,
                        step->scale,
                        .numbers = {step->above, step->below, step->keep_above, step->keep_below}});
}

void update_cg_direction(context *ctx, vector z, double factor, number above, number below,
                         vector p) {
  run(ctx, (vector_job){CG_DIRECTION, {z, p}, factor, .numbers = {above, below}});
}

void vector_relax(context *ctx, const relaxation *step) {
  run(ctx, (vector_job){RELAX,
                        {step->x, step->update, step->b, step->product, step->inverse_diagonal},
                        .a = step->keep,
                        .b = step->gain});
}
