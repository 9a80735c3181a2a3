#include "solver_timings.h"
#include "Api/call.h"
#include "Core/memory.h"
#include "Linear/Krylov/jacobi.h"
#include "Linear/Krylov/krylov.h"
#include "Linear/Vectors/placement.h"

#include <stdio.h>

/* The Laplacian of a grid with held borders. */
static bool laplacian(context *ctx, int32_t side, int dimensions, csr *a) {
  const int32_t rows = side * side * (dimensions == 3 ? side : 1);
  if (!begin_csr(ctx, a, rows, rows))
    return false;
  for (int32_t row = 0; row < rows; row++)
    a->start[row] = 1 + 2 * dimensions;
  if (!finish_csr_lengths(ctx, a))
    return false;
  for (int32_t row = 0; row < rows; row++) {
    int64_t at = a->start[row];
    a->column[at] = row;
    a->value[at++] = 2 * dimensions;
    for (int32_t stride = 1; stride < rows; stride *= side)
      for (int way = -1; way <= 1; way += 2) {
        const int32_t place = row / stride % side + way;
        const bool inside = place >= 0 && place < side;
        a->column[at] = inside ? row + way * stride : row;
        a->value[at++] = -inside;
      }
  }
  return true;
}

static double dot_of(context *ctx, vector x, vector y, number sum) {
  vector_dot(ctx, x, y, sum);
  return read_number(ctx, sum);
}

static void print_pair(const char *name, double bytes, double bandwidth, double ours,
                       double theirs) {
  printf("%-24s %10.3f %9.0f%% %10.3f %9.0f%%\n", name, 1e3 * ours, 100 * bytes / ours / bandwidth,
         1e3 * theirs, 100 * bytes / theirs / bandwidth);
}

static bool time_products(context *ctx, int size, double bandwidth) {
  enum { REPEATS = 50 };
  csr a;
  if (!laplacian(ctx, size, 3, &a))
    return false;
  const vector x = new_vector_on(ctx, true, a.rows, DOUBLE),
               y = new_vector_on(ctx, true, a.rows, DOUBLE),
               other = new_vector_on(ctx, true, a.rows, DOUBLE);
  const number sum = new_number(ctx, x, NULL);
  vector_noise(ctx, 0, x);
  apply_map(ctx, csr_product(&a), x, y);
  dot_of(ctx, x, y, sum);
  double times[3] = {omp_get_wtime()}, their_dot = 0;
  for (int run = 0; run < REPEATS; run++)
    apply_map(ctx, csr_product(&a), x, y);
  read_number(ctx, sum);
  times[1] = omp_get_wtime();
  for (int run = 0; run < REPEATS; run++)
    vector_dot(ctx, x, y, sum);
  const double our_dot = read_number(ctx, sum);
  times[2] = omp_get_wtime();
  if (failed(ctx))
    return false;
  printf("\n%-24s %10s %10s %10s %10s\n", "In double", "ms", "bandwidth", "peer's ms", "bandwidth");
  print_pair("Sparse product", 12.0 * (double)a.start[a.rows] + 16.0 * a.rows, bandwidth,
             (times[1] - times[0]) / REPEATS, time_peer_product(ctx, &a, x, other, REPEATS));
  print_pair("Dot product", 16.0 * a.rows, bandwidth, (times[2] - times[1]) / REPEATS,
             time_peer_dot(ctx, x, y, REPEATS, &their_dot));
  vector_combine(ctx, -1, y, 1, other);
  return (dot_of(ctx, other, other, sum) <= 1e-24 * dot_of(ctx, y, y, sum) &&
          fabs(their_dot / our_dot - 1) < 1e-10) ||
         refuse(ctx, "The products differ from the peer's.");
}

static bool time_checks(context *ctx, int size) {
  csr a;
  if (!laplacian(ctx, 22 * size / 15, 2, &a))
    return false;
  const vector inverse = copy_on_device(ctx, inverse_diagonal_of(ctx, &a)),
               b = new_vector_on(ctx, true, a.rows, DOUBLE),
               x = new_vector_on(ctx, true, a.rows, DOUBLE);
  vector_noise(ctx, 0, b);
  const linear_system system = {
      csr_product(&a),   csr_magnitudes(&a), jacobi_preconditioner(&inverse), NULL, CG,
      inverse.precision, .on_device = true,  .cheap_iterations = true};
  arete_solver_options options = solver_defaults(1e-8);
  options.maximum_iterations = 10000;
  double least[2] = {INFINITY, INFINITY};
  for (int run = 0; run < 10; run++) {
    arete_convergence report = {0};
    options.residual_check = run % 2 ? ARETE_CHECK_SECANT : ARETE_CHECK_EVERY_ITERATION;
    const double start = omp_get_wtime();
    if (failed(ctx) || !solve_iteratively(ctx, &system, b, x, FROM_ZERO, &options, &report))
      return false;
    if (!report.converged)
      return refuse(ctx, "Jacobi CG did not converge.");
    least[run % 2] = lesser(least[run % 2], omp_get_wtime() - start);
  }
  printf(
      "\nJacobi CG on %d unknowns: %.1f ms with a check in every iteration, %.1f ms with Secant\n",
      a.rows, 1e3 * least[0], 1e3 * least[1]);
  return true;
}

bool time_solver_parts(int size, double bandwidth) {
  context ctx;
  arete_status status;
  if (context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_CUDA}, &status) &&
      resume_device(&ctx) && time_products(&ctx, size, bandwidth))
    time_checks(&ctx, size);
  if (context_end(&ctx) != ARETE_OK)
    printf("FAILED %s\n", status.error);
  return status.code == ARETE_OK;
}
