/* For a build without the CUDA toolkit. */
#include "Parallel/Device/device.h"

#include <stdio.h>

const device *find_device(char *reason, size_t size) {
  snprintf(reason, size,
           "This build has no CUDA backend, since nvcc was not found or ARETE_USE_CUDA is off.");
  return NULL;
}

bool tests_want_the_device(void) { return false; }

void choose_card(int local_rank) { (void)local_rank; }

bool has_card(void) { return false; }
