/* The tests' device: host memory that starts poisoned, launches in shuffled order, and faults on
 * demand. */
#ifndef ARETE_SHUFFLED_RUNTIME_H
#define ARETE_SHUFFLED_RUNTIME_H

#include "Parallel/Device/choice.h"

typedef struct test_device {
  /* Set these. */
  bool like_a_card; /* Auto checks it and times it first */
  bool corrupts_downloads;
  double capacity;             /* in bytes; 0: plenty */
  int64_t calls_until_failure; /* allocations, copies and launches; 0: never */
  /* Its clock runs by these alone. */
  double seconds_a_launch, seconds_an_index, seconds_a_byte;
  /* Read these. */
  int64_t bytes_in_use, indices;
} test_device;

/* Each thread has its own, as each rank has its GPU. */
extern __thread test_device the_test_device;

#endif
