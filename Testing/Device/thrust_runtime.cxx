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

void free_memory(int /*card*/, void *address) { free(address); }

void fill(context * /*ctx*/, void *address, int byte, size_t bytes) {
  memset(address, byte, bytes);
}

void wait_for_nothing(context * /*ctx*/) {}

constexpr int64_t BufferBytes = 1 << 20;

void *thread_buffer(context * /*ctx*/) {
  thread_local std::vector<double> buffer(BufferBytes / sizeof(double));
  return buffer.data();
}

device_record record;
const device host_system = {"Thrust",
                            0,
                            allocate_memory,
                            free_memory,
                            fill,
                            free_bytes,
                            wait_for_nothing,
                            copy,
                            thread_buffer,
                            BufferBytes,
                            omp_get_wtime,
                            {},
                            {},
                            nullptr,
                            nullptr,
                            &all_box_kernels,
                            nullptr,
                            &record};

} // namespace

const device *find_device(char * /*reason*/, size_t /*size*/) { return &host_system; }

bool tests_want_the_device() { return false; }

void choose_card(int /*local_rank*/) {}

bool has_card() { return true; }
