/* What holds for every entry point: determinism, failed allocations, stopping, the backend. */
#include "failing_memory.h"
#include "kernel_runs.h"

#include <omp.h>

/* Each launch there has another order, so equal results also show that no kernel depends on it. */
#ifdef ARETE_TEST_ON_DEVICE
enum { HAS_DEVICE = 1, LARGE = 30 };
#elif defined(__SANITIZE_ADDRESS__)
enum { HAS_DEVICE = 0, LARGE = 30 };
#else
enum { HAS_DEVICE = 0, LARGE = 44 };
#endif

static void results_do_not_depend_on_the_threads(NO_STATE) {
  const int threads_before = omp_get_max_threads();
  for (int kernel = 0; kernel < kernel_count; kernel++) {
    const run one = run_kernel(
        kernel, LARGE,
        (arete_execution){.backend = HAS_DEVICE ? ARETE_BACKEND_AUTO : ARETE_BACKEND_SIMD,
                          .threads = 1});
    expect_ok(one.status.code, one.status);
    expect(one.hash != 0);
    for (int threads = 2; threads < 8; threads += 5) {
      const run many = run_kernel(kernel, LARGE, (arete_execution){.threads = threads});
      expect(many.status.threads == threads && many.hash == one.hash);
    }
  }
  /* The caller's thread count and its handling of tiny numbers are as they were. */
  volatile float tiny = 1e-38F;
  expect(omp_get_max_threads() == threads_before && tiny / 8 > 0);
}

/* Under the sanitizers this also shows that nothing leaks. */
static void every_allocation_may_fail(NO_STATE) {
  for (int kernel = 0; kernel < entry_count; kernel++)
    for (int allowed = 0;; allowed++) {
      allocations_until_failure = allowed;
      const run tried = run_kernel(kernel, 14, (arete_execution){.threads = 1});
      const bool reached = allocations_until_failure < 0;
      allocations_until_failure = -1;
      if (!reached) {
        expect(allowed > (kernel < kernel_count ? 5 : 0) && tried.status.code == ARETE_OK);
        break;
      }
      expect_error(tried.status.code, tried.status, ARETE_TOO_LARGE, "Out of memory");
      expect(tried.hash == 0);
    }
}

static bool count_down(void *reports_left, double fraction) {
  expect(fraction >= 0 && fraction <= 1);
  return --*(int *)reports_left >= 0;
}

static void every_report_of_progress_may_stop_the_work(NO_STATE) {
  for (int kernel = 0; kernel < kernel_count; kernel++)
    for (int allowed = 0;; allowed++) {
      int left = allowed;
      const run tried = run_kernel(
          kernel, 14, (arete_execution){.threads = 1, .progress = count_down, .user = &left});
      if (left >= 0) {
        expect(allowed > 0 && tried.status.code == ARETE_OK);
        break;
      }
      expect(tried.status.code == ARETE_STOPPED && tried.hash == 0);
    }
}

static void the_backend_is_reported_or_refused(NO_STATE) {
  const char *forced = getenv("ARETE_ISA");
  for (int kernel = 0; kernel < kernel_count; kernel++) {
    const run cuda = run_kernel(kernel, 8, (arete_execution){.backend = ARETE_BACKEND_CUDA}),
              serial = run_kernel(kernel, 8, (arete_execution){.backend = ARETE_BACKEND_SERIAL}),
              simd = run_kernel(kernel, 8, (arete_execution){.backend = ARETE_BACKEND_SIMD});
    if (HAS_DEVICE)
      expect(cuda.status.code == serial.status.code);
    else
      expect_error(cuda.status.code, cuda.status, ARETE_UNAVAILABLE, "CUDA");
    assert_string_equal(serial.status.instruction_set, "scalar");
    assert_string_equal(simd.status.backend, "SIMD");
    if (forced && strcmp(forced, "avx512") != 0)
      assert_string_not_equal(simd.status.instruction_set, "avx512");
    if (forced && strcmp(forced, "baseline") == 0)
      assert_string_equal(simd.status.instruction_set, "baseline");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(results_do_not_depend_on_the_threads),
                                     cmocka_unit_test(every_allocation_may_fail),
                                     cmocka_unit_test(every_report_of_progress_may_stop_the_work),
                                     cmocka_unit_test(the_backend_is_reported_or_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
