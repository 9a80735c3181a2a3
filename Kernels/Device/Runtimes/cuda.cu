// Every call goes into the calling thread's own stream, so that filters on two threads stay apart.
#include "Device/launch.cuh"
#include "Device/tables.cuh"

#include <cstdio>

bool check_cuda(context *ctx, cudaError_t status) {
  if (status == cudaSuccess)
    return true;
  // Clears an error that does not spoil the card's context, or the next launch would report it.
  cudaGetLastError();
  fail_on_device(ctx, "The graphics card failed: %s.", cudaGetErrorString(status));
  return false;
}

namespace {

double free_bytes(context *ctx) {
  size_t available = 0, total = 0;
  return check_cuda(ctx, cudaMemGetInfo(&available, &total)) ? double(available) : 0;
}

void *allocate_memory(context *ctx, size_t bytes) {
  void *address = nullptr;
  const cudaError_t status = cudaMalloc(&address, bytes);
  if (status != cudaErrorMemoryAllocation)
    return check_cuda(ctx, status) ? address : nullptr;
  cudaGetLastError();
  fail_for_device_memory(ctx, bytes, free_bytes(ctx));
  return nullptr;
}

// It waits for the work that may still use the memory. A failure of that work comes again with the
// next call, which has a context to report it to.
void free_memory(void *address) {
  if (cudaStreamSynchronize(cudaStreamPerThread) != cudaSuccess)
    cudaGetLastError();
  if (cudaFree(address) != cudaSuccess)
    cudaGetLastError();
}

// Waits after an upload too, since the caller may then free the source. Errors of kernels surface
// here.
void copy(context *ctx, void *target, const void *source, size_t bytes, bool to_device) {
  const cudaMemcpyKind kind = to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  if (check_cuda(ctx, cudaMemcpyAsync(target, source, bytes, kind, cudaStreamPerThread)))
    check_cuda(ctx, cudaStreamSynchronize(cudaStreamPerThread));
}

__global__ void probe() {}

const device card = {"CUDA", allocate_memory, free_memory, copy, free_bytes, EVERY_KERNEL_TABLE};

} // namespace

const device *find_device(char *reason, size_t size) {
  int count = 0;
  cudaFuncAttributes attributes;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess)
    status = cudaFuncGetAttributes(&attributes, probe);
  if (status == cudaSuccess)
    return &card;
  cudaGetLastError();
  const char *cause =
      status == cudaErrorInsufficientDriver
          ? "NVIDIA's driver is missing, or older than this build's CUDA"
      : status == cudaErrorNoDevice ? "there is no NVIDIA card, or CUDA_VISIBLE_DEVICES hides it"
      : status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction
          ? "this build has no code for the card; see CMAKE_CUDA_ARCHITECTURES"
          : cudaGetErrorString(status);
  snprintf(reason, size, "There is no usable CUDA device: %s.", cause);
  return nullptr;
}

bool tests_want_the_device() { return false; }
