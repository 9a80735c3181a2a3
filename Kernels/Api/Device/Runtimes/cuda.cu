// Every call goes into the calling thread's own stream, so that filters on two threads stay apart.
#include "Parallel/Device/launch.cuh"
#include "Parallel/Device/tables.cuh"

#include <chrono>
#include <cstdio>
#include <memory>
#include <mutex>

bool check_cuda(context *ctx, cudaError_t status) {
  if (status == cudaSuccess)
    return true;
  // Clears an error that does not spoil the GPU's context, or the next launch would report it.
  cudaGetLastError();
  fail_on_device(ctx, "The graphics card failed: %s.", cudaGetErrorString(status));
  return false;
}

namespace {

constexpr int MOST_CARDS = 64;
// Long enough for the bus, and short enough for a core's cache.
constexpr int64_t BUFFER_BYTES = 1 << 20;

struct card_state {
  std::once_flag started;
  device methods;
  device_record record;
  cudaMemPool_t pool; // null where the driver has no pools
} cards[MOST_CARDS];

// Allocation in stream order never waits for the GPU. The pool keeps up to a sixteenth of the
// GPU's memory between calls.
cudaMemPool_t new_pool(int card) {
  cudaMemPool_t made = nullptr;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, card};
  size_t available = 0, total = 0;
  const bool works = cudaMemGetInfo(&available, &total) == cudaSuccess &&
                     cudaMemPoolCreate(&made, &properties) == cudaSuccess;
  uint64_t kept = total / 16;
  if (!works ||
      cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept) != cudaSuccess)
    cudaGetLastError();
  return works ? made : nullptr;
}

double free_bytes(context *ctx) {
  size_t available = 0, total = 0;
  uint64_t reserved = 0, used = 0;
  const cudaMemPool_t pool = cards[ctx->device->card].pool;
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
  const cudaMemPool_t pool = cards[ctx->device->card].pool;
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
void free_memory(int card, void *address) {
  if ((cards[card].pool ? cudaFreeAsync(address, cudaStreamPerThread) : cudaFree(address)) !=
      cudaSuccess)
    cudaGetLastError();
}

void fill(context *ctx, void *address, int byte, size_t bytes) {
  const launch_note note(__func__);
  check_cuda(ctx, cudaMemsetAsync(address, byte, bytes, cudaStreamPerThread));
}

// Errors of kernels surface here.
void wait_for_stream(context *ctx) { check_cuda(ctx, cudaStreamSynchronize(cudaStreamPerThread)); }

// Waits after an upload too, since the caller may then free the source.
void copy(context *ctx, void *target, const void *source, size_t bytes, bool to_device) {
  const cudaMemcpyKind kind = to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  if (check_cuda(ctx, cudaMemcpyAsync(target, source, bytes, kind, cudaStreamPerThread)))
    wait_for_stream(ctx);
}

// Pinned. A thread asks for it before each copy, and OpenMP's threads then learn of the card.
void *thread_buffer(context *ctx) {
  thread_local std::unique_ptr<void, decltype(&cudaFreeHost)> buffer(nullptr, cudaFreeHost);
  void *made = nullptr;
  if (!check_cuda(ctx, cudaSetDevice(ctx->device->card)))
    return nullptr;
  if (!buffer && check_cuda(ctx, cudaHostAlloc(&made, BUFFER_BYTES, cudaHostAllocPortable)))
    buffer.reset(made);
  return buffer.get();
}

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

const device *start_card(int card) {
  card_state &own = cards[card];
  std::call_once(own.started, [&] {
    own.pool = new_pool(card);
    own.methods = {"CUDA",        card,         allocate_memory, free_memory,
                   fill,          free_bytes,   wait_for_stream, copy,
                   thread_buffer, BUFFER_BYTES, wall_clock,      EVERY_KERNEL_TABLE,
                   &own.record};
  });
  return &own.methods;
}

__global__ void probe() {}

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
  int card = 0;
  cudaFuncAttributes attributes;
  cudaError_t status = cudaGetDevice(&card);
  if (status == cudaSuccess)
    status = cudaFuncGetAttributes(&attributes, probe);
  if (status == cudaSuccess && card < MOST_CARDS)
    return start_card(card);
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
    cudaSetDevice(local_rank % std::min(count, MOST_CARDS));
  cudaGetLastError();
}

bool has_card() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  return status != cudaErrorNoDevice && status != cudaErrorStubLibrary && driver_version() > 0;
}

bool tests_want_the_device() { return false; }
