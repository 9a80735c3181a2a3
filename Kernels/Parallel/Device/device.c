#include "Parallel/Device/device.h"
#include "Core/memory.h"
#include "arete/ranks.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Estimates: starting the GPU and checking it, and a copy of pageable memory. */
static const double least_seconds = 1, bus_bytes_per_second = 1e10;

struct device_block {
  char *address;
  const device *owner;
};

void fail_on_device(context *ctx, const char *format, ...) {
  if (failed(ctx))
    return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(ctx->device_failure, sizeof ctx->device_failure, format, arguments);
  va_end(arguments);
  record_error(ctx, ARETE_UNAVAILABLE, "%s Set Backend to Auto or OpenMP.", ctx->device_failure);
}

static const device *find_own_device(const context *ctx, char *reason, size_t size) {
  const arete_ranks *ranks = ctx->execution.ranks;
  if (ranks && ranks->local_count > 1)
    choose_card(ranks->local_rank);
  return find_device(reason, size);
}

const device *require_device(context *ctx) {
  char reason[sizeof ctx->device_failure];
  const device *found = find_own_device(ctx, reason, sizeof reason);
  if (!found)
    fail_on_device(ctx, "%s", reason);
  return found;
}

bool resume_device(context *ctx) {
  if (!ctx->device && !(ctx->device = require_device(ctx)))
    return false;
  ctx->status->backend = ctx->device->name;
  return true;
}

bool use_device(context *ctx, device_feature feature, double seconds, double bytes) {
  if (ctx->device || !ctx->may_use_device || failed(ctx))
    return ctx->device;
  if (ctx->execution.backend == ARETE_BACKEND_CUDA || tests_want_the_device())
    return resume_device(ctx);
  if (seconds / ctx->threads < least_seconds + 2 * bytes / bus_bytes_per_second || !has_card())
    return false;
  char complaint[400];
  const device *found = find_own_device(ctx, complaint, sizeof complaint);
  if (found && (__atomic_load_n(&found->passed[feature], __ATOMIC_RELAXED) ||
                ctx->check_device(feature, ctx->threads, complaint, sizeof complaint))) {
    __atomic_store_n(&found->passed[feature], true, __ATOMIC_RELAXED);
    return resume_device(ctx);
  }
  ctx->may_use_device = false;
  warn(ctx, "The graphics card failed a check, so the CPU did the work. %.300s", complaint);
  return false;
}

static void free_on_device(void *array) {
  const device_block *block = array;
  block->owner->free(block->address);
}

device_block *device_allocate(context *ctx, int64_t count, size_t size) {
  device_block *block = NEW(ctx, device_block, 1);
  if (!block || !(block->address = ctx->device->allocate(ctx, (size_t)max64(count, 1) * size)))
    return NULL;
  block->owner = ctx->device;
  set_finalizer(block, free_on_device);
  return block;
}

device_block *uploaded(context *ctx, const void *source, int64_t count, size_t size) {
  device_block *block = source ? device_allocate(ctx, count, size) : NULL;
  if (block)
    upload(ctx, source, block, 0, count * (int64_t)size);
  return block;
}

void upload(context *ctx, const void *source, device_block *target, int64_t offset, int64_t bytes) {
  if (!failed(ctx) && bytes > 0)
    ctx->device->copy(ctx, target->address + offset, source, (size_t)bytes, true);
}

void download(context *ctx, const device_block *source, int64_t offset, int64_t bytes,
              void *target) {
  if (!failed(ctx) && bytes > 0)
    ctx->device->copy(ctx, target, source->address + offset, (size_t)bytes, false);
  if (failed(ctx) && target)
    memset(target, 0, (size_t)bytes);
}

void *device_address(const device_block *block) { return block ? block->address : NULL; }
