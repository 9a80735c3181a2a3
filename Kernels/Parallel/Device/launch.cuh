// How kernel bodies run on the GPU. A body must not depend on the order of indices. Without nvcc,
// the tests and benchmarks bring launches of their own.
#ifndef ARETE_LAUNCH_CUH
#define ARETE_LAUNCH_CUH

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <omp.h>

#ifdef __CUDACC__
#include <cub/block/block_reduce.cuh>
#include <cuda_runtime.h>
#define DEVICE __device__
#else
#define DEVICE
#endif

extern "C" {
#include "Core/atomics.h"
#include "Core/memory.h"
#include "Parallel/Device/device.h"
}

// An array on the device. With nvcc, host code that reaches into it does not compile.
template <typename Item> class on_device {
public:
  on_device() = default;
  explicit on_device(const device_block *block)
      : address(static_cast<Item *>(device_address(block))) {}
  DEVICE Item &operator[](int64_t index) const { return address[index]; }
  DEVICE Item *items() const { return address; }
  DEVICE explicit operator bool() const { return address != nullptr; }
  // For Thrust's algorithms, and for pointers inside what is uploaded.
  Item *device_pointer() const { return address; }

private:
  Item *address = nullptr;
};

inline void release_all(context *ctx, std::initializer_list<device_block *> blocks) {
  for (device_block *block : blocks)
    release(ctx, block);
}

// As their namesakes in Core do. The first uses its keys up, of which none is negative.
void group_on_device(context *ctx, device_block *keys, int64_t count, int64_t key_count,
                     device_block **start, device_block **items);
device_block *new_sets_on_device(context *ctx, int64_t count);
int32_t number_sets_on_device(context *ctx, device_block *sets, int64_t count);

// Tells the meter of the launch that is made while it lives.
class launch_note {
public:
  explicit launch_note(const char *name) : meter(thread_meter()) {
    meter->launches++;
    meter->busy = true;
    if (meter->trace)
      meter->trace(name);
  }
  launch_note(const launch_note &) = delete;
  ~launch_note() {
    if (meter->trace)
      meter->trace(nullptr);
  }

private:
  device_meter *meter;
};
#define CALLER const char *caller = __builtin_FUNCTION()

#ifdef __CUDACC__

bool check_cuda(context *ctx, cudaError_t status);

// Blocks of this size leave each thread all 255 registers.
constexpr int BLOCK_THREADS = 256;

template <typename Body>
__global__ void __launch_bounds__(BLOCK_THREADS, 1) run_each(int64_t count, Body body) {
  const int64_t index = int64_t(blockIdx.x) * BLOCK_THREADS + threadIdx.x;
  if (index < count)
    body(index);
}

template <typename Body>
__global__ void __launch_bounds__(BLOCK_THREADS)
    sum_in_blocks(int64_t count, Body body, double *sums) {
  using reduction = cub::BlockReduce<double, BLOCK_THREADS>;
  __shared__ typename reduction::TempStorage storage;
  double own = 0;
  for (int64_t index = int64_t(blockIdx.x) * BLOCK_THREADS + threadIdx.x; index < count;
       index += int64_t(gridDim.x) * BLOCK_THREADS)
    own += body(index);
  own = reduction(storage).Sum(own);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = own;
}

// A grid has room for 5e11 indices, which is more than any GPU has bytes.
template <typename Body> void for_each_index(context *ctx, int64_t count, Body body, CALLER) {
  if (failed(ctx) || count <= 0)
    return;
  const launch_note note(caller);
  run_each<<<unsigned(divide_up(count, BLOCK_THREADS)), BLOCK_THREADS, 0, cudaStreamPerThread>>>(
      count, body);
  check_cuda(ctx, cudaGetLastError());
}

struct part_of_sum {
  const double *parts;
  DEVICE double operator()(int64_t index) const { return parts[index]; }
};

// The body may read the sum's old value.
template <typename Body>
void sum_over_indices(context *ctx, int64_t count, on_device<double> sum, Body body, CALLER) {
  if (failed(ctx))
    return;
  const launch_note note(caller);
  const int parts = int(std::clamp<int64_t>(divide_up(count, BLOCK_THREADS), 1, SUM_PARTS));
  double *slots = sum.device_pointer();
  sum_in_blocks<<<parts, BLOCK_THREADS, 0, cudaStreamPerThread>>>(count, body, slots + 1);
  if (!check_cuda(ctx, cudaGetLastError()))
    return;
  sum_in_blocks<<<1, BLOCK_THREADS, 0, cudaStreamPerThread>>>(parts, part_of_sum{slots + 1}, slots);
  check_cuda(ctx, cudaGetLastError());
}

#else
#include "host_launches.h"
#endif
#endif
