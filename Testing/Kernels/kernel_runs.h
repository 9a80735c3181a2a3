/* Runs each entry point on a small scene. */
#ifndef ARETE_KERNEL_RUNS_H
#define ARETE_KERNEL_RUNS_H

#include "support.h"

typedef struct run {
  arete_execution execution;
  int size; /* of the input, along one side */
  arete_status status;
  uint64_t hash; /* of the result's bits */
} run;

/* The kernels come first. The other entries are too small to report progress or use a device. */
extern const int kernel_count, entry_count;
/* These take their share of the scene if the execution has ranks. */
bool is_collective(int kernel);
run run_kernel(int kernel, int size, arete_execution execution);

#endif
