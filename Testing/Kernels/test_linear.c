#include "../Benchmarks/reorder.h"
#include "../Benchmarks/triplets.h"
#include "Api/call.h"
#include "Core/memory.h"
#include "Linear/Krylov/jacobi.h"
#include "Linear/Krylov/lazy_checks.h"
#include "Linear/sparse_solver.h"
#include "support.h"

enum { SIDE = 40, NODES = SIDE * SIDE, SCRAMBLE = 617 /* coprime to NODES */ };

typedef struct bench {
  context ctx;
  arete_status status;
  int32_t row[9 * NODES], column[9 * NODES];
  double value[81 * NODES];
  int64_t count;
} bench;

static bench *begin(void) {
  bench *self = zeros(1, sizeof *self);
  expect(context_begin(&self->ctx, &(arete_execution){.threads = 3}, &self->status));
  use_device(&self->ctx, MAP_FEATURE, 0, 0);
  return self;
}

static void end(bench *self) {
  expect_ok(context_end(&self->ctx), self->status);
  free(self);
}

static void add(bench *self, int row, int column, double factor, const double *block, int numbers) {
  self->row[self->count] = row * SCRAMBLE % NODES;
  self->column[self->count] = column * SCRAMBLE % NODES;
  for (int k = 0; k < numbers; k++)
    self->value[numbers * self->count + k] = factor * block[k];
  self->count++;
}

/* The five-point Laplacian in a scrambled order, with a wind along x, times a block. */
static triplets grid_entries(bench *self, double wind, const double *block, int numbers) {
  self->count = 0;
  for (int node = 0; node < NODES; node++)
    for (int k = 0; k < 4; k++) {
      const int step = k % 2 ? 1 : -1, along = (k < 2 ? node % SIDE : node / SIDE) + step;
      if (along >= 0 && along < SIDE)
        add(self, node, node + step * (k < 2 ? 1 : SIDE), -1 + (k < 2) * step * wind, block,
            numbers);
      add(self, node, node, 1, block, numbers);
    }
  return (triplets){NODES, self->count, self->row, self->column, self->value};
}

static double truth(int64_t i) { return sin(0.37 * (double)i) + 0.5; }

/* By brute force over the entries. */
static vector load_for(bench *self, int width) {
  const vector b = new_vector(&self->ctx, (int64_t)width * NODES, DOUBLE);
  for (int64_t at = 0; at < self->count; at++)
    for (int k = 0; k < width * width; k++)
      ((double *)b.data)[width * self->row[at] + k / width] +=
          self->value[at * width * width + k] * truth(width * self->column[at] + k % width);
  return b;
}

static void expect_truth(vector x, const arete_convergence *report) {
  expect(report->converged && !report->broke_down);
  for (int64_t i = 0; i < x.size; i++)
    expect_near(((const double *)x.data)[i], truth(i), 1e-6);
}

static void triplets_add_up_and_begin_with_the_diagonal(NO_STATE) {
  bench *self = begin();
  const triplets entries = {3, 5, (int32_t[]){2, 0, 2, 2, 0}, (int32_t[]){1, 2, 0, 1, 0},
                            (double[]){1, 2, 4, 8, 16}};
  csr a;
  expect(csr_from_triplets(&self->ctx, &entries, &a));
  assert_memory_equal(a.start, ((int64_t[]){0, 2, 3, 6}), 4 * sizeof(int64_t));
  assert_memory_equal(a.column, ((int32_t[]){0, 2, 1, 2, 0, 1}), 6 * sizeof(int32_t));
  assert_memory_equal(a.value, ((double[]){16, 2, 0, 0, 4, 9}), 6 * sizeof(double));
  end(self);
}

static void every_method_solves_with_and_without_symmetry(NO_STATE) {
  bench *self = begin();
  context *ctx = &self->ctx;
  const arete_solver_options options = solver_defaults(1e-11);
  csr matrices[2];
  for (int windy = 0; windy < 2; windy++) {
    const triplets entries = grid_entries(self, 0.05 * windy, (double[]){1}, 1);
    expect(csr_from_triplets(ctx, &entries, &matrices[windy]));
    const vector b = load_for(self, 1), x = new_vector(ctx, NODES, DOUBLE);
    for (sparse_method method = UNPRECONDITIONED; method <= ALGEBRAIC_MULTIGRID; method++) {
      arete_convergence report = {0};
      expect(solve_sparse(ctx, &matrices[windy], &matrices[0], method, b, x, &options, &report));
      expect_truth(x, &report);
      expect((report.iterations < 30) == (method == ALGEBRAIC_MULTIGRID));
      const linear_system system = {csr_product(&matrices[windy]), csr_magnitudes(&matrices[windy]),
                                    no_preconditioner(), .method = windy ? BICGSTAB : CG};
      expect(solve_iteratively(ctx, &system, b, x, FROM_GIVEN_X, &options, &report) &&
             report.iterations == 0);
    }
  }
  end(self);
}

/* Block Jacobi undoes the block, so the iterations are those of the scalar matrix. */
static void block_jacobi_undoes_a_badly_scaled_block(NO_STATE) {
  static const double block[9] = {1, 0.99, 0, 0.99, 1, 0.1, 0, 0.1, 3};
  bench *self = begin();
  context *ctx = &self->ctx;
  arete_solver_options options = solver_defaults(1e-12);
  options.maximum_iterations = 20000;
  for (int windy = 0; windy < 2; windy++) {
    const triplets entries = grid_entries(self, 0.05 * windy, block, 9);
    block_csr a;
    expect(block_csr_from_triplets(ctx, &entries, &a));
    const vector b = load_for(self, 3), x = new_vector(ctx, b.size, DOUBLE),
                 inverse = inverse_diagonal_blocks_of(ctx, &a, SINGLE);
    linear_system system = {block_csr_product(&a), block_csr_magnitudes(&a), no_preconditioner(),
                            .method = windy ? BICGSTAB : CG, .inner = SINGLE};
    arete_convergence plain = {0}, preconditioned = {0};
    expect(solve_iteratively(ctx, &system, b, x, FROM_ZERO, &options, &plain));
    system.preconditioner = block_jacobi_preconditioner(&inverse);
    expect(solve_iteratively(ctx, &system, b, x, FROM_ZERO, &options, &preconditioned));
    expect_truth(x, &preconditioned);
    expect(3 * preconditioned.iterations < plain.iterations);
  }
  end(self);
}

static void reordering_finds_the_band_of_a_grid(NO_STATE) {
  bench *self = begin();
  const triplets entries = grid_entries(self, 0, (double[]){1}, 1);
  csr a, reordered;
  expect(csr_from_triplets(&self->ctx, &entries, &a));
  const int32_t *new_number = reverse_cuthill_mckee(&self->ctx, &a);
  expect(new_number && permute_csr(&self->ctx, &a, new_number, &reordered));
  expect(reordered.start[NODES] == 5 * NODES - 4 * SIDE);
  for (int32_t row = 0; row < NODES; row++)
    for (int64_t at = reordered.start[row]; at < reordered.start[row + 1]; at++)
      expect(abs(reordered.column[at] - row) <= SIDE + 1 &&
             reordered.value[at] == (reordered.column[at] == row ? 4 : -1));
  end(self);
}

static void parts_have_equal_work(NO_STATE) {
  const csr a = {.rows = 5, .start = (int64_t[]){0, 14, 16, 18, 20, 22}};
  expect(first_row_of_part(&a, 0, 2) == 0 && first_row_of_part(&a, 1, 2) == 1 &&
         first_row_of_part(&a, 2, 2) == 5);
}

/* CG meets a negative curvature; BiCGStab a product at a right angle to the residual. */
static void breakdown_is_reported(NO_STATE) {
  for (int unsymmetric = 0; unsymmetric < 2; unsymmetric++) {
    bench *self = begin();
    context *ctx = &self->ctx;
    const triplets entries = {2, 2, (int32_t[]){0, 1}, (int32_t[]){unsymmetric, !unsymmetric},
                              (double[]){-1, 1}};
    const arete_solver_options options = solver_defaults(1e-8);
    csr a;
    expect(csr_from_triplets(ctx, &entries, &a));
    const vector b = new_vector(ctx, 2, DOUBLE), x = new_vector(ctx, 2, DOUBLE);
    *(double *)b.data = 1;
    const linear_system system = {csr_product(&a), csr_magnitudes(&a), no_preconditioner(),
                                  .method = unsymmetric ? BICGSTAB : CG, .inner = SINGLE};
    arete_convergence report = {0};
    expect(solve_iteratively(ctx, &system, b, x, FROM_ZERO, &options, &report) &&
           report_convergence(ctx, &options, &report, ""));
    expect(!report.converged && report.broke_down && report.iterations < 3 &&
           strstr(self->status.warnings, "broke down"));
    end(self);
  }
}

static void a_tolerance_below_rounding_stops_and_says_so(NO_STATE) {
  bench *self = begin();
  context *ctx = &self->ctx;
  const triplets entries = grid_entries(self, 0, (double[]){1}, 1);
  arete_solver_options options = solver_defaults(1e-300);
  options.maximum_iterations = 1000000;
  csr a;
  arete_convergence report = {0};
  expect(csr_from_triplets(ctx, &entries, &a));
  const vector x = new_vector(ctx, NODES, DOUBLE);
  expect(solve_sparse(ctx, &a, &a, JACOBI, load_for(self, 1), x, &options, &report) &&
         report_convergence(ctx, &options, &report, ""));
  expect_truth(x, &report);
  expect(report.iterations < 1000 && strstr(self->status.warnings, "as low as rounding allows"));
  end(self);
}

static void the_secant_predicts_the_end_within_its_range(NO_STATE) {
  arete_solver_options options = solver_defaults(0.9e-8);
  options.residual_check = ARETE_CHECK_SECANT;
  const residual_check start = {0, 1}, before = {10, 1e-3};
  expect(next_check(&options, start, start) == 5);
  expect(next_check(&options, before, (residual_check){20, 1e-5}) == 20 + 16);
  expect(next_check(&options, before, (residual_check){20, 1e-8}) == 20 + 5);
  expect(next_check(&options, before, (residual_check){20, 0.9e-3}) == 20 + 50);
  options.skip_first_half = true;
  options.previous_iterations = 300;
  expect(next_check(&options, start, start) == 150);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(triplets_add_up_and_begin_with_the_diagonal),
      cmocka_unit_test(every_method_solves_with_and_without_symmetry),
      cmocka_unit_test(block_jacobi_undoes_a_badly_scaled_block),
      cmocka_unit_test(reordering_finds_the_band_of_a_grid),
      cmocka_unit_test(parts_have_equal_work),
      cmocka_unit_test(breakdown_is_reported),
      cmocka_unit_test(a_tolerance_below_rounding_stops_and_says_so),
      cmocka_unit_test(the_secant_predicts_the_end_within_its_range)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
