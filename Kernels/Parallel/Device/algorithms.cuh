// Thrust's algorithms, with the context's memory, and without their exceptions.
// Include it first: the kernels' own macros would disturb Thrust's headers.
#ifndef ARETE_ALGORITHMS_CUH
#define ARETE_ALGORITHMS_CUH

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>

#include <exception>
#include <new>
#include <vector>

#include "Parallel/Device/launch.cuh"

class scratch_allocator {
public:
  using value_type = char;

  explicit scratch_allocator(context *owner) : ctx(owner) {}
  scratch_allocator(const scratch_allocator &) = delete;
  ~scratch_allocator() {
    for (device_block *block : blocks)
      release(ctx, block);
  }

  char *allocate(std::ptrdiff_t bytes) {
    blocks.push_back(device_allocate(ctx, bytes, 1));
    if (!blocks.back())
      throw std::bad_alloc();
    return on_device<char>(blocks.back()).device_pointer();
  }
  void deallocate(char * /*address*/, size_t /*bytes*/) {}

private:
  context *ctx;
  std::vector<device_block *> blocks;
};

// Calls work(policy).
template <typename Work> void with_thrust(context *ctx, Work work, CALLER) {
  if (failed(ctx))
    return;
  const launch_note note(caller);
  try {
    scratch_allocator scratch(ctx);
#ifdef __CUDACC__
    work(thrust::cuda::par_nosync(scratch).on(cudaStreamPerThread));
#else
    work(thrust::device(scratch));
#endif
  } catch (const std::exception &error) {
    fail_on_device(ctx, "The graphics card failed: %.160s.", error.what());
  }
}

// How many of the sorted items are at most `value`.
template <typename Item> DEVICE int64_t count_up_to(const Item *items, int64_t count, Item value) {
  int64_t low = 0;
  for (; count > 1; count -= count / 2)
    low += items[low + count / 2 - 1] <= value ? count / 2 : 0;
  return low + (count > 0 && items[low] <= value);
}

// Stable. Only the low bits of the keys count. Either block may be replaced by another.
void sort_by_key(context *ctx, device_block **keys, device_block **values, int64_t count, int bits);

// For keys below `limit`.
inline int bits_for(int64_t limit) {
  return limit > 1 ? 64 - __builtin_clzll(uint64_t(limit - 1)) : 1;
}

// Turns `count` counts into count + 1 offsets in place.
template <typename Count> void sum_counts(context *ctx, device_block *block, int64_t count) {
  const on_device<Count> counts(block);
  Count *first = counts.device_pointer();
  for_each_index(ctx, 1, [=] DEVICE(int64_t) { counts[count] = 0; });
  with_thrust(
      ctx, [&](auto policy) { thrust::exclusive_scan(policy, first, first + count + 1, first); });
}

// The same, and returns the total.
template <typename Count = int64_t>
Count scan_counts(context *ctx, device_block *block, int64_t count) {
  Count total = 0;
  sum_counts<Count>(ctx, block, count);
  download(ctx, block, count * int64_t(sizeof total), sizeof total, &total);
  return total;
}

#endif
