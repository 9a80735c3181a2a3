// In a file of its own, since it may spill: for some GPUs CUB tunes its sort to more threads than
// the registers hold.
#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#else
#include <thrust/sort.h>
#endif

#include "Parallel/Device/algorithms.cuh"

#ifdef __CUDACC__

// Thrust would sort by all bits, and copy the result back.
void sort_by_key(context *ctx, device_block **keys, device_block **values, int64_t count,
                 int bits) {
  device_block *spare_keys = device_allocate(ctx, count, sizeof(uint32_t)),
               *spare_values = device_allocate(ctx, count, sizeof(int32_t));
  const auto address = [](const device_block *block) {
    return on_device<uint32_t>(block).device_pointer();
  };
  cub::DoubleBuffer<uint32_t> both_keys(address(*keys), address(spare_keys)),
      both_values(address(*values), address(spare_values));
  size_t bytes = 0;
  const auto sort = [&](void *scratch) {
    return !failed(ctx) && check_cuda(ctx, cub::DeviceRadixSort::SortPairs(
                                               scratch, bytes, both_keys, both_values, int(count),
                                               0, bits, cudaStreamPerThread));
  };
  device_block *scratch = sort(nullptr) ? device_allocate(ctx, int64_t(bytes), 1) : nullptr;
  const launch_note note(__func__);
  sort(address(scratch));
  if (both_keys.selector)
    std::swap(*keys, spare_keys);
  if (both_values.selector)
    std::swap(*values, spare_values);
  release_all(ctx, {scratch, spare_keys, spare_values});
}

#else

void sort_by_key(context *ctx, device_block **keys, device_block **values, int64_t count,
                 int bits) {
  const on_device<uint32_t> key(*keys);
  for_each_index(ctx, count, [=](int64_t index) { key[index] &= ~0U >> (32 - bits); });
  with_thrust(ctx, [&](auto policy) {
    thrust::stable_sort_by_key(policy, key.device_pointer(), key.device_pointer() + count,
                               on_device<int32_t>(*values).device_pointer());
  });
}

#endif
