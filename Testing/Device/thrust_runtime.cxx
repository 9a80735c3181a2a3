// One of Thrust's host systems as a device for the boxes alone, for the benchmark.
#include "Parallel/Device/algorithms.cuh"
#include "Parallel/Device/tables.cuh"

namespace {

double free_bytes(context * /*ctx*/) { return 8e9; }

void *allocate_memory(context *ctx, size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory)
    fail_for_device_memory(ctx, bytes, 0);
  return memory;
}

void copy(context * /*ctx*/, void *target, const void *source, size_t bytes, bool /*to_device*/) {
  memcpy(target, source, bytes);
}

bool passed[FEATURE_COUNT];
const device host_system = {"Thrust", allocate_memory,  free,  copy, free_bytes, {}, {},
                            nullptr,  &all_box_kernels, passed};

} // namespace

const device *find_device(char * /*reason*/, size_t /*size*/) { return &host_system; }

bool tests_want_the_device() { return false; }

void choose_card(int /*local_rank*/) {}

bool has_card() { return true; }
