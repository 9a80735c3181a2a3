/* The tests' device: host memory that starts poisoned, launches in shuffled order, and faults on
 * demand. */
#ifndef ARETE_SHUFFLED_RUNTIME_H
#define ARETE_SHUFFLED_RUNTIME_H

#include "Parallel/Device/device.h"

typedef struct test_device {
  /* Set these. */
  bool like_a_card; /* Auto chooses by size, and checks it first */
  bool corrupts_downloads;
  double capacity;             /* in bytes; 0: plenty */
  int64_t calls_until_failure; /* allocations, copies and launches; 0: never */
  /* Read these. A copy waits if a launch has come since the last one. */
  int64_t launches, waits, uploaded_bytes, downloaded_bytes, bytes_in_use;
  bool passed[FEATURE_COUNT];
} test_device;

/* Each thread has its own, as each rank has its GPU. */
extern __thread test_device the_test_device;

#endif
