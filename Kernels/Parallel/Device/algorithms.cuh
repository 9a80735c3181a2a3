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
template <typename Work> void with_thrust(context *ctx, Work work) {
  if (failed(ctx))
    return;
  try {
    scratch_allocator scratch(ctx);
#ifdef __CUDACC__
    work(thrust::cuda::par(scratch).on(cudaStreamPerThread));
#else
    work(thrust::device(scratch));
#endif
  } catch (const std::exception &error) {
    fail_on_device(ctx, "The graphics card failed: %.160s.", error.what());
  }
}

// Stable.
void sort_by_key(context *ctx, on_device<uint32_t> keys, on_device<int32_t> values, int64_t count);

// Turns `count` counts into count + 1 offsets in place, and returns the total.
inline int64_t scan_counts(context *ctx, device_block *block, int64_t count) {
  const on_device<int64_t> counts(block);
  int64_t total = 0, *first = counts.device_pointer();
  upload(ctx, &total, block, count * int64_t(sizeof total), sizeof total);
  with_thrust(
      ctx, [&](auto policy) { thrust::exclusive_scan(policy, first, first + count + 1, first); });
  download(ctx, block, count * int64_t(sizeof total), sizeof total, &total);
  return total;
}

#endif
