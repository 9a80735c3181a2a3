// In a file of its own, since it may spill: for some GPUs CUB tunes its sort to more threads than
// the registers hold.
#include <thrust/sort.h>

#include "Parallel/Device/algorithms.cuh"

void sort_by_key(context *ctx, on_device<uint32_t> keys, on_device<int32_t> values, int64_t count) {
  with_thrust(ctx, [&](auto policy) {
    thrust::stable_sort_by_key(policy, keys.device_pointer(), keys.device_pointer() + count,
                               values.device_pointer());
  });
}
