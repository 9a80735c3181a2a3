#include <numeric>
#include <vector>

#include "Parallel/Device/tables.cuh"

extern "C" {
#include "shuffled_runtime.h"
}

__thread test_device the_test_device;

namespace {

// Before each block stands its size.
constexpr size_t Header = 64;
constexpr int64_t BufferBytes = 1 << 16;

bool survives(context *ctx) {
  int64_t &left = the_test_device.calls_until_failure;
  if (left > 0 && --left == 0)
    fail_on_device(ctx, "The test device failed on request.");
  return !failed(ctx);
}

double free_bytes(context * /*ctx*/) {
  return (the_test_device.capacity > 0 ? the_test_device.capacity : 8e9) -
         double(the_test_device.bytes_in_use);
}

// All bits set is NaN as a number, and -1 as an index.
void *allocate_memory(context *ctx, size_t bytes) {
  if (!survives(ctx))
    return nullptr;
  auto *memory =
      double(bytes) <= free_bytes(ctx) ? static_cast<char *>(malloc(Header + bytes)) : nullptr;
  if (!memory) {
    fail_for_device_memory(ctx, bytes, free_bytes(ctx));
    return nullptr;
  }
  memcpy(memory, &bytes, sizeof bytes);
  the_test_device.bytes_in_use += int64_t(bytes);
  // What the host does in a GPU's place counts as waiting for it.
  thread_meter()->wait_seconds -= omp_get_wtime();
  memset(memory + Header, 0xff, bytes);
  thread_meter()->wait_seconds += omp_get_wtime();
  return memory + Header;
}

void free_memory(int /*card*/, void *address) {
  size_t bytes = 0;
  memcpy(&bytes, static_cast<char *>(address) - Header, sizeof bytes);
  the_test_device.bytes_in_use -= int64_t(bytes);
  thread_meter()->wait_seconds -= omp_get_wtime();
  free(static_cast<char *>(address) - Header);
  thread_meter()->wait_seconds += omp_get_wtime();
}

void fill(context * /*ctx*/, void *address, int byte, size_t bytes) {
  const launch_note note(__func__);
  memset(address, byte, bytes);
}

void wait_for_nothing(context *ctx) { survives(ctx); }

// Which pieces the calling thread copies depends on its team, so those are no calls that may fail.
void copy(context *ctx, void *target, const void *source, size_t bytes, bool to_device) {
  if (omp_get_level() == ctx->caller_level && !survives(ctx))
    return;
  memcpy(target, source, bytes);
  if (!to_device && the_test_device.corrupts_downloads && bytes > 1024)
    memset(target, 0, bytes / 2);
}

void *thread_buffer(context * /*ctx*/) {
  thread_local std::vector<double> buffer(BufferBytes / sizeof(double));
  return memset(buffer.data(), 0xff, BufferBytes);
}

double own_clock() {
  const device_meter *meter = thread_meter();
  return the_test_device.seconds_a_launch * double(meter->launches) +
         the_test_device.seconds_an_index * double(the_test_device.indices) +
         the_test_device.seconds_a_byte * double(meter->uploaded_bytes + meter->downloaded_bytes);
}

device_record record;
const device stand_in = {"Test device", 0,           allocate_memory,  free_memory,
                         fill,          free_bytes,  wait_for_nothing, copy,
                         thread_buffer, BufferBytes, own_clock,        EVERY_KERNEL_TABLE,
                         &record};

} // namespace

int64_t begin_shuffled_launch(context *ctx, int64_t count) {
  survives(ctx);
  the_test_device.indices += count;
  const int64_t blocks = divide_up(count, BlockIndices);
  int64_t step = int64_t(uint64_t(thread_meter()->launches) * 0x9e3779b97f4a7c15U >> 1) % blocks;
  while (std::gcd(step, blocks) != 1)
    step++;
  return step;
}

const device *find_device(char * /*reason*/, size_t /*size*/) { return &stand_in; }

bool tests_want_the_device() { return !the_test_device.like_a_card; }

void choose_card(int /*local_rank*/) {}

bool has_card() { return true; }
