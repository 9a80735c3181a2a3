#include "Api/call.h"
#include "Linear/Direct/lu.h"
#include "support.h"

static double entry(int64_t row, int64_t column) {
  uint64_t seed = (uint64_t)(row * 7919 + column) * 0x9e3779b97f4a7c15U;
  seed ^= seed >> 31;
  /* Zeros on the diagonal make it need its pivoting. */
  return row == column && row > 0 ? 0 : uniform(&seed) - 0.5;
}

static bool factorize_random(context *ctx, int64_t size, int64_t dependent, dense_lu *lu) {
  expect(create_lu(ctx, size, lu));
  for (int64_t column = 0; column < size; column++)
    for (int64_t row = 0; row < size; row++)
      *lu_entry(lu, row, column) =
          column == dependent ? entry(row, 0) / 3 - entry(row, 1) : entry(row, column);
  return factorize_lu(ctx, lu, "");
}

static void it_finds_a_chosen_solution_at_any_size(NO_STATE) {
  static const int64_t sizes[] = {1, 2, 7, 8, 25, 95, 96, 97, 203, 500};
  EACH_BACKEND (backend)
    for (int k = 0; k < COUNT_OF(sizes); k++) {
      const int64_t n = sizes[k];
      context ctx;
      arete_status status;
      dense_lu lu;
      expect(context_begin(&ctx, &(arete_execution){.backend = backend, .threads = 3}, &status));
      expect(factorize_random(&ctx, n, -1, &lu));
      const vector b = new_vector(&ctx, n, DOUBLE), x = new_vector(&ctx, n, DOUBLE);
      for (int64_t i = 0; i < n * n; i++)
        ((double *)b.data)[i / n] += entry(i / n, i % n) * cos((double)(i % n));
      apply_map(&ctx, lu_solver(&lu), b, x);
      for (int64_t i = 0; i < n * n; i++)
        expect(i / n <= i % n || fabs(*lu_entry(&lu, i / n, i % n)) <= 1);
      for (int64_t i = 0; i < n; i++)
        expect_near(read_entry(x, i), cos((double)i), 1e-10);
      expect_ok(context_end(&ctx), status);
    }
}

static void a_singular_matrix_is_reported(NO_STATE) {
  for (int64_t dependent = 2; dependent < 200; dependent += 49) {
    context ctx;
    arete_status status;
    dense_lu lu;
    expect(context_begin(&ctx, &(arete_execution){0}, &status));
    expect(!factorize_random(&ctx, 199, dependent, &lu));
    expect_error(context_end(&ctx), status, ARETE_BAD_INPUT, "singular");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(it_finds_a_chosen_solution_at_any_size),
                                     cmocka_unit_test(a_singular_matrix_is_reported)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
