/* The little of cmocka that the kernel tests use, for machines with a card, which often have no
 * network. A failure ends the program. */
#ifndef ARETE_OFFLINE_CMOCKA_H
#define ARETE_OFFLINE_CMOCKA_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
  const char *name;
  void (*run)(void **state);
};

#define cmocka_unit_test(test) \
  { #test, test }

#define fail_msg(...) \
  (printf("FAILED at %s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), puts(""), exit(1))

#define ASSERTED(condition) ((condition) ? (void)0 : fail_msg("%s", #condition))
#define assert_memory_equal(a, b, size) ASSERTED(memcmp(a, b, size) == 0)
#define assert_string_equal(a, b) ASSERTED(strcmp(a, b) == 0)
#define assert_string_not_equal(a, b) ASSERTED(strcmp(a, b) != 0)

static inline int run_each_test(const struct CMUnitTest *tests, size_t count) {
  for (size_t i = 0; i < count; i++) {
    puts(tests[i].name);
    fflush(stdout);
    tests[i].run(NULL);
  }
  return 0;
}
#define cmocka_run_group_tests(tests, setup, teardown) \
  run_each_test(tests, sizeof(tests) / sizeof *(tests))

#endif
