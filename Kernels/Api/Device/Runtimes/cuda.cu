// Every call goes into the calling thread's own stream, so that filters on two threads stay apart.
#include "Parallel/Device/launch.cuh"
#include "Parallel/Device/tables.cuh"

#include <cstdio>

bool check_cuda(context *ctx, cudaError_t status) {
  if (status == cudaSuccess)
    return true;
  // Clears an error that does not spoil the GPU's context, or the next launch would report it.
  cudaGetLastError();
  fail_on_device(ctx, "The graphics card failed: %s.", cudaGetErrorString(status));
  return false;
}

namespace {

// Allocation in stream order never waits for the GPU. The pool keeps up to a sixteenth of the
// GPU's memory between calls. Null where the driver has no pools.
cudaMemPool_t memory_pool() {
  static const cudaMemPool_t pool = [] {
    cudaMemPool_t made = nullptr;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    size_t available = 0, total = 0;
    const bool works = cudaGetDevice(&properties.location.id) == cudaSuccess &&
                       cudaMemGetInfo(&available, &total) == cudaSuccess &&
                       cudaMemPoolCreate(&made, &properties) == cudaSuccess;
    uint64_t kept = total / 16;
    if (!works ||
        cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept) != cudaSuccess)
      cudaGetLastError();
    return works ? made : nullptr;
  }();
  return pool;
}

double free_bytes(context *ctx) {
  size_t available = 0, total = 0;
  uint64_t reserved = 0, used = 0;
  const cudaMemPool_t pool = memory_pool();
  const bool known =
      check_cuda(ctx, cudaMemGetInfo(&available, &total)) &&
      (!pool ||
       (check_cuda(ctx,
                   cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved)) &&
        check_cuda(ctx, cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used))));
  return known ? double(available) + double(reserved) - double(used) : 0;
}

void *allocate_memory(context *ctx, size_t bytes) {
  void *address = nullptr;
  const cudaMemPool_t pool = memory_pool();
  const cudaError_t status =
      pool ? cudaMallocFromPoolAsync(&address, bytes, pool, cudaStreamPerThread)
           : cudaMalloc(&address, bytes);
  if (status != cudaErrorMemoryAllocation)
    return check_cuda(ctx, status) ? address : nullptr;
  cudaGetLastError();
  fail_for_device_memory(ctx, bytes, free_bytes(ctx));
  return nullptr;
}

// Another thread may free what a call has kept: every call ends with a download, so its stream is
// idle. A failure comes again with the next call, which has a context to report it to.
void free_memory(void *address) {
  if ((memory_pool() ? cudaFreeAsync(address, cudaStreamPerThread) : cudaFree(address)) !=
      cudaSuccess)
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

bool passed[FEATURE_COUNT];
const device card = {"CUDA",     allocate_memory,    free_memory, copy,
                     free_bytes, EVERY_KERNEL_TABLE, passed};

int driver_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

const char *cause_of(cudaError_t status) {
  switch (status) {
  case cudaErrorInsufficientDriver: return "NVIDIA's driver is not installed";
  case cudaErrorNoDevice: return "there is no NVIDIA card, or CUDA_VISIBLE_DEVICES hides it";
  case cudaErrorNoKernelImageForDevice:
  case cudaErrorInvalidDeviceFunction:
  case cudaErrorUnsupportedPtxVersion:
  case cudaErrorJitCompilerNotFound:
    return "this build has no code that the driver can run. Update the driver, or build with "
           "CMAKE_CUDA_ARCHITECTURES=native";
  case cudaErrorIllegalAddress:
  case cudaErrorMisalignedAddress:
  case cudaErrorLaunchFailure:
  case cudaErrorLaunchTimeout:
    return "it failed earlier, and works again once the program is restarted";
  default: return cudaGetErrorString(status);
  }
}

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
  const int driver = driver_version();
  if (status == cudaErrorInsufficientDriver && driver > 0)
    snprintf(
        reason, size,
        "There is no usable CUDA device: the driver supports CUDA %d.%d, and this build needs %d.",
        driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  else
    snprintf(reason, size, "There is no usable CUDA device: %s.", cause_of(status));
  return nullptr;
}

void choose_card(int local_rank) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0)
    cudaSetDevice(local_rank % count);
  cudaGetLastError();
}

bool has_card() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  return status != cudaErrorNoDevice && status != cudaErrorStubLibrary && driver_version() > 0;
}

bool tests_want_the_device() { return false; }
