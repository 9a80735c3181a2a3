#include "Parallel/Device/device.h"
#include "Core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct device_block {
  char *address;
  const device *owner;
};

void fail_on_device(context *ctx, const char *format, ...) {
  char cause[sizeof ctx->device_failure];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
#pragma omp critical(device_failure)
  if (!failed(ctx)) {
    memcpy(ctx->device_failure, cause, sizeof cause);
    record_error(ctx, ARETE_UNAVAILABLE, "%s Set Backend to Auto or OpenMP.", cause);
  }
}

device_meter *thread_meter(void) {
  static _Thread_local device_meter meter;
  return &meter;
}

static void free_on_device(void *array) {
  const device_block *block = array;
  block->owner->free(block->owner->card, block->address);
}

device_block *device_allocate(context *ctx, int64_t count, size_t size) {
  device_block *block = NEW(ctx, device_block, 1);
  if (!block || !(block->address = ctx->device->allocate(ctx, (size_t)max64(count, 1) * size)))
    return NULL;
  block->owner = ctx->device;
  set_finalizer(block, free_on_device);
  return block;
}

device_block *device_filled(context *ctx, int64_t count, size_t size, int byte) {
  device_block *block = device_allocate(ctx, count, size);
  if (block)
    ctx->device->fill(ctx, block->address, byte, (size_t)count * size);
  return block;
}

void *device_address(const device_block *block) { return block ? block->address : NULL; }

typedef struct transfer {
  const device_block *block;
  int64_t offset, count;
  size_t size;
  bool up;
  char *host; /* or else: */
  piece_function *work;
  const void *user;
} transfer;

static void move_piece(context *ctx, const transfer *job, int64_t first, int64_t count) {
  const size_t bytes = (size_t)count * job->size;
  char *buffer = failed(ctx) ? NULL : ctx->device->buffer(ctx),
       *there = job->block->address + job->offset + first * job->size;
  if (!buffer)
    return;
  if (!job->up)
    ctx->device->copy(ctx, buffer, there, bytes, false);
  if (failed(ctx))
    return;
  if (job->work)
    job->work(job->user, buffer, first, count);
  else if (job->host && job->up)
    memcpy(buffer, job->host + first, bytes);
  else if (job->host)
    memcpy(job->host + first, buffer, bytes);
  if (job->up)
    ctx->device->copy(ctx, there, buffer, bytes, true);
}

/* The driver would take pageable memory through a buffer too, but on one thread. Each thread has a
 * range of its own, so that no two of them fault in the same huge page. */
static void run_transfer(context *ctx, transfer job) {
  if (failed(ctx) || job.count <= 0)
    return;
  const int64_t piece = items_in_piece(ctx, job.size), pieces = divide_up(job.count, piece);
  const bool direct = !job.work && pieces == 1;
  device_meter *meter = thread_meter();
  const double began = omp_get_wtime();
  /* Other threads have other queues, in which even an allocation may not have happened yet. */
  if (meter->busy || !direct)
    ctx->device->wait(ctx);
  const double idle = omp_get_wtime();
  char *there = job.block->address + job.offset;
  if (direct) {
    ctx->device->copy(ctx, job.up ? there : job.host, job.up ? job.host : there, (size_t)job.count,
                      job.up);
  } else {
#pragma omp parallel for schedule(static) num_threads(pieces > 1 ? team_size(ctx) : 1)
    for (int64_t first = 0; first < job.count; first += piece)
      move_piece(ctx, &job, first, min64(piece, job.count - first));
  }
  *(job.up ? &meter->uploaded_bytes : &meter->downloaded_bytes) += job.count * (int64_t)job.size;
  meter->waits += meter->busy;
  meter->busy = false;
  meter->wait_seconds += idle - began;
  meter->copy_seconds += omp_get_wtime() - idle;
}

void upload(context *ctx, const void *source, device_block *target, int64_t offset, int64_t bytes) {
  run_transfer(ctx, (transfer){target, offset, bytes, 1, true, .host = (char *)source});
}

void download(context *ctx, const device_block *source, int64_t offset, int64_t bytes,
              void *target) {
  run_transfer(ctx, (transfer){source, offset, bytes, 1, false, .host = target});
  if (failed(ctx) && target)
    memset(target, 0, (size_t)bytes);
}

device_block *uploaded(context *ctx, const void *source, int64_t count, size_t size) {
  device_block *block = source ? device_allocate(ctx, count, size) : NULL;
  if (block)
    upload(ctx, source, block, 0, count * (int64_t)size);
  return block;
}

void *downloaded(context *ctx, const device_block *source, int64_t count, size_t size) {
  void *array = source ? allocate(ctx, count, size) : NULL;
  if (array)
    download(ctx, source, 0, count * (int64_t)size, array);
  return array;
}

device_block *upload_pieces(context *ctx, int64_t count, size_t size, piece_function *fill,
                            const void *user) {
  device_block *block = device_allocate(ctx, count, size);
  run_transfer(ctx, (transfer){block, 0, count, size, true, .work = fill, .user = user});
  return block;
}

void download_pieces(context *ctx, const device_block *source, int64_t count, size_t size,
                     piece_function *use, const void *user) {
  run_transfer(ctx, (transfer){source, 0, count, size, false, .work = use, .user = user});
}
