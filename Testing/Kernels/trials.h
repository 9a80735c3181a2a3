/* Runs a property on many seeds. ARETE_TRIALS multiplies their number, for a longer search. */
#ifndef ARETE_TRIALS_H
#define ARETE_TRIALS_H

#include "random_inputs.h"

#include <stdio.h>

/* Returns whether the property holds of the result. A failed call must leave none. */
typedef bool (*trial)(dice *d, arete_status *status);

/* Every other trial has wild numbers. Most of the rest must succeed. */
static inline void run_trials(trial attempt, int count) {
  const char *factor = getenv("ARETE_TRIALS");
  count *= factor ? (int)strtol(factor, NULL, 10) : 1;
  int refused[2] = {0, 0};
  for (int seed = 0; seed < count; seed++) {
    dice d = {0x9E3779B97F4A7C15U * (uint64_t)(seed + 1), seed % 2 ? 20 : 0};
    arete_status status;
    if (factor) /* to tell which one crashes or hangs */
      fprintf(stderr, "trial %d\r", seed);
    if (!attempt(&d, &status))
      fail_msg("Trial %d breaks the property. %s%s", seed, status.error, status.warnings);
    /* A cause and a remedy are two sentences. */
    if (status.code != ARETE_OK && !strstr(status.error, ". "))
      fail_msg("Trial %d has no remedy: '%s'", seed, status.error);
    refused[seed % 2] += status.code != ARETE_OK;
  }
  expect(refused[0] < count / 4 && refused[1] > refused[0]);
}

#endif
