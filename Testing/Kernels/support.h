#ifndef ARETE_TEST_SUPPORT_H
#define ARETE_TEST_SUPPORT_H

#include "Core/vec3.h"
#include "arete/core.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
/* cmocka passes every test a state, which these do not need. */
#define NO_STATE void **state __attribute__((unused))

/* Unlike cmocka's own, these tell the compiler and the analyser that a failure ends the test. */
#define expect(condition)         \
  do {                            \
    if (!(condition)) {           \
      fail_msg("%s", #condition); \
      abort();                    \
    }                             \
  } while (0)

#define expect_near(actual, expected, tolerance)                                           \
  do {                                                                                     \
    const double got = (actual), wanted = (expected);                                      \
    if (!(fabs(got - wanted) <= (tolerance)))                                              \
      fail_msg("%s is %.12g, not %.12g +- %g", #actual, got, wanted, (double)(tolerance)); \
  } while (0)

#define expect_ok(call, status)       \
  do {                                \
    if ((call) != ARETE_OK) {         \
      fail_msg("%s", (status).error); \
      abort();                        \
    }                                 \
  } while (0)

#define expect_error(call, status, expected, words)                            \
  do {                                                                         \
    if ((call) != (expected) || !strstr((status).error, words))                \
      fail_msg("'%s' lacks '%s', or has another code", (status).error, words); \
  } while (0)

/* On a card or on its stand-in, Auto and CUDA both mean that. */
#ifdef ARETE_TEST_ON_DEVICE
#define LAST_BACKEND ARETE_BACKEND_CUDA
#else
#define LAST_BACKEND ARETE_BACKEND_OPENMP
#endif
#define EACH_BACKEND(backend) \
  for (arete_backend backend = ARETE_BACKEND_SERIAL; (backend) <= LAST_BACKEND; (backend)++)

/* In [0, 1), from Knuth's MMIX generator. */
static inline double uniform(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (double)(*seed >> 11) * 0x1p-53;
}

static inline void *zeros(int64_t count, size_t size) {
  void *data = calloc((size_t)count + 1, size);
  if (!data)
    abort();
  return data;
}

#endif
