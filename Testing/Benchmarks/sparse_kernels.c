/* Times the kernels of conjugate gradients one by one, and prints "name seconds" lines.
 *
 * The dense product, CSR in float and the block format (four neighbouring columns of one row) are
 * not part of the library. They are here to be compared with. This file is compiled without
 * automatic vectorisation. */
#include "Api/call.h"
#include "Core/memory.h"
#include "Linear/Matrices/sliced.h"
#include "Peers/sparse_system.h"
#include "reorder.h"

#include <math.h>
#include <string.h>

typedef float four __attribute__((vector_size(16)));
enum { DENSE_ROWS = 1000, STREAM = 1 << 26 };

typedef struct experiment {
  context ctx;
  csr matrix, blocks; /* a block's column is that of its four, over 4 */
  four *block_values;
  float *dense;
  sliced slices;
  vector values, x, y;
  number sum;
} experiment;

static void update(experiment *e) { vector_combine(&e->ctx, 1e-3, e->x, 0.5, e->y); }
static void dot(experiment *e) { vector_dot(&e->ctx, e->x, e->y, e->sum); }
static void sparse_double(experiment *e) {
  apply_map(&e->ctx, csr_product(&e->matrix), e->x, e->y);
}
static void in_slices(experiment *e) { apply_map(&e->ctx, sliced_product(&e->slices), e->x, e->y); }

static void sparse(experiment *e) {
  const csr a = e->matrix;
  const float *x = e->x.data, *values = e->values.data;
  PARALLEL_FOR(&e->ctx)
  for (int32_t row = 0; row < a.rows; row++) {
    float sum = 0;
    for (int64_t at = a.start[row]; at < a.start[row + 1]; at++)
      sum += values[at] * x[a.column[at]];
    ((float *)e->y.data)[row] = sum;
  }
}

static void dense(experiment *e) {
  const float *x = e->x.data;
  PARALLEL_FOR(&e->ctx)
  for (int64_t row = 0; row < DENSE_ROWS; row++) {
    const float *entries = e->dense + row * DENSE_ROWS;
    four sum = {0};
    float single = 0;
    for (int k = 0; k < DENSE_ROWS && e->ctx.isa == ISA_SCALAR; k++)
      single += entries[k] * x[k];
    for (int k = 0; k < DENSE_ROWS / 4 && e->ctx.isa != ISA_SCALAR; k++)
      sum += ((const four *)entries)[k] * ((const four *)x)[k];
    ((float *)e->y.data)[row] = single + sum[0] + sum[1] + sum[2] + sum[3];
  }
}

static void blocked(experiment *e) {
  const csr a = e->blocks;
  const four *x = e->x.data, *values = e->block_values;
  PARALLEL_FOR(&e->ctx)
  for (int32_t row = 0; row < a.rows; row++) {
    four sum = {0};
    for (int64_t at = a.start[row]; at < a.start[row + 1]; at++)
      sum += values[at] * x[a.column[at]];
    ((float *)e->y.data)[row] = sum[0] + sum[1] + sum[2] + sum[3];
  }
}

static void triad(experiment *e) {
  four *a = e->values.data;
  const four *b = e->x.data, *c = e->y.data;
#pragma omp parallel for num_threads(e->ctx.threads)
  for (int64_t i = 0; i < STREAM / 4; i++)
    a[i] = b[i] + 3 * c[i];
}

static void make_blocks(experiment *e) {
  const csr *a = &e->matrix;
  csr *b = &e->blocks;
  begin_csr(&e->ctx, b, a->rows, a->rows);
  b->column = NEW(&e->ctx, int32_t, a->start[a->rows]);
  e->block_values = NEW_ZEROED(&e->ctx, four, a->start[a->rows]);
  require(!failed(&e->ctx), "out of memory");
  b->start[0] = 0;
  for (int32_t row = 0; row < a->rows; row++) {
    int64_t end = b->start[row];
    for (int64_t at = a->start[row]; at < a->start[row + 1]; at++) {
      int64_t block = b->start[row];
      while (block < end && b->column[block] != a->column[at] / 4)
        block++;
      end += block == end;
      b->column[block] = a->column[at] / 4;
      e->block_values[block][a->column[at] % 4] = (float)a->value[at];
    }
    b->start[row + 1] = end;
  }
}

static void check_blocks(experiment *e) {
  const vector expected = new_vector(&e->ctx, e->y.size, SINGLE);
  apply_map(&e->ctx, sliced_product(&e->slices), e->x, expected);
  blocked(e);
  for (int32_t row = 0; row < e->matrix.rows; row++) {
    double size = 0;
    for (int64_t at = e->matrix.start[row]; at < e->matrix.start[row + 1]; at++)
      size += fabs(e->matrix.value[at]);
    require(fabsf(((float *)e->y.data)[row] - ((float *)expected.data)[row]) < 1e-5 * size,
            "the two formats disagree");
  }
}

/* The least of five rounds, each of at least 20 ms. */
static double time_of(void (*kernel)(experiment *), experiment *e) {
  double least = INFINITY;
  for (int round = 0; round < 5; round++) {
    const double start = now();
    int runs = 0;
    for (; now() - start < 0.02; runs++)
      kernel(e);
    least = lesser(least, (now() - start) / runs);
  }
  return least;
}

static void use_vectors(experiment *e, int64_t size, precision kind) {
  e->x = new_vector(&e->ctx, size, kind);
  e->y = new_vector(&e->ctx, size, kind);
  e->sum = new_number(&e->ctx, e->x, NULL);
  require(!failed(&e->ctx), "out of memory");
  if (kind == SINGLE)
    vector_noise(&e->ctx, 0, e->x);
}

static void copy_matrix(const sparse_system *given, experiment *e) {
  require(begin_csr(&e->ctx, &e->matrix, given->rows, given->rows), "out of memory");
  for (int row = 0; row < given->rows; row++)
    e->matrix.start[row] = given->start[row + 1] - given->start[row];
  require(finish_csr_lengths(&e->ctx, &e->matrix), "out of memory");
  memcpy(e->matrix.column, given->column, (size_t)given->start[given->rows] * sizeof(int));
  memcpy(e->matrix.value, given->value, (size_t)given->start[given->rows] * sizeof(double));
}

static void time_formats(experiment *e, const char *backend, const char *order) {
  const int64_t entries = e->matrix.start[e->matrix.rows];
  e->values = new_vector(&e->ctx, entries, SINGLE);
  require(slice_csr(&e->ctx, &e->matrix, &e->slices), "out of memory");
  vector_narrow(&e->ctx, 1, (vector){e->matrix.value, entries, DOUBLE, NULL}, e->values);
  make_blocks(e);
  check_blocks(e);
  printf("csr_%s_%s %g\nblocks_%s_%s %g\n", order, backend, time_of(sparse, e), order, backend,
         time_of(blocked, e));
  printf("slices_%s_%s %g\n", order, backend, time_of(in_slices, e));
  printf("fill_%s %g\n", order,
         (double)e->matrix.start[e->matrix.rows] / (double)e->blocks.start[e->matrix.rows]);
}

/* The product as the solver runs it, beside STREAM's triad on vectors far larger than any cache.
 * Both count each byte read or written once. */
static void time_bandwidth(experiment *e) {
  const double rows = e->matrix.rows, entries = (double)e->matrix.start[e->matrix.rows];
  e->matrix.sides = 2;
  use_vectors(e, 2 * (int64_t)e->matrix.rows, DOUBLE);
  printf("product_bytes_per_second %g\n", (12 * entries + 40 * rows) / time_of(sparse_double, e));
  e->values = new_vector(&e->ctx, STREAM, SINGLE);
  use_vectors(e, STREAM, SINGLE);
  printf("triad_bytes_per_second %g\n", 12.0 * STREAM / time_of(triad, e));
}

static void run_backend(const sparse_system *given, arete_backend backend) {
  experiment e;
  arete_status status;
  require(context_begin(&e.ctx, &(arete_execution){.backend = backend}, &status), status.error);
  e.dense = NEW_ZEROED(&e.ctx, float, (int64_t)DENSE_ROWS *DENSE_ROWS);
  use_vectors(&e, given->rows, SINGLE);
  printf("update_%s %g\n", status.backend, time_of(update, &e));
  printf("dot_%s %g\n", status.backend, time_of(dot, &e));
  printf("dense_%s %g\n", status.backend, time_of(dense, &e));
  copy_matrix(given, &e);
  time_formats(&e, status.backend, "given");
  const csr unordered = e.matrix;
  const int32_t *new_number = reverse_cuthill_mckee(&e.ctx, &unordered);
  require(new_number && permute_csr(&e.ctx, &unordered, new_number, &e.matrix), "out of memory");
  time_formats(&e, status.backend, "reordered");
  if (backend == ARETE_BACKEND_OPENMP)
    time_bandwidth(&e);
  context_end(&e.ctx);
}

int main(int argc, char **argv) {
  const double start = now();
  sparse_system given = read_system(argc, argv);
  require(given.rows >= DENSE_ROWS, "the matrix is too small");
  for (arete_backend backend = ARETE_BACKEND_SERIAL; backend <= ARETE_BACKEND_OPENMP; backend++)
    run_backend(&given, backend);
  free_system(&given);
  printf("seconds %g\n", now() - start);
  return 0;
}
