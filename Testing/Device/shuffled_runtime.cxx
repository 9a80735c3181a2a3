#include <numeric>
#include <utility>

#include "Parallel/Device/tables.cuh"

extern "C" {
#include "shuffled_runtime.h"
}

__thread test_device the_test_device;

namespace {

// Before each block stands its size.
constexpr size_t Header = 64;
thread_local bool busy = false;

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
  return memset(memory + Header, 0xff, bytes);
}

void free_memory(void *address) {
  size_t bytes = 0;
  memcpy(&bytes, static_cast<char *>(address) - Header, sizeof bytes);
  the_test_device.bytes_in_use -= int64_t(bytes);
  the_test_device.waits += std::exchange(busy, false);
  free(static_cast<char *>(address) - Header);
}

void copy(context *ctx, void *target, const void *source, size_t bytes, bool to_device) {
  if (!survives(ctx))
    return;
  memcpy(target, source, bytes);
  if (!to_device && the_test_device.corrupts_downloads && bytes > 1024)
    memset(target, 0, bytes / 2);
  (to_device ? the_test_device.uploaded_bytes : the_test_device.downloaded_bytes) += int64_t(bytes);
  the_test_device.waits += std::exchange(busy, false);
}

const device stand_in = {"Test device", allocate_memory,    free_memory,           copy,
                         free_bytes,    EVERY_KERNEL_TABLE, the_test_device.passed};

} // namespace

int64_t begin_shuffled_launch(context *ctx, int64_t count) {
  survives(ctx);
  busy = true;
  int64_t step = int64_t(uint64_t(++the_test_device.launches) * 0x9e3779b97f4a7c15U >> 1) % count;
  while (std::gcd(step, count) != 1)
    step++;
  return step;
}

const device *find_device(char * /*reason*/, size_t /*size*/) { return &stand_in; }

bool tests_want_the_device() { return !the_test_device.like_a_card; }

void choose_card(int /*local_rank*/) {}

bool has_card() { return true; }
