#include "Core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, FILL_CHUNK = 1 << 21 };

/* Stands in the cache line before each array. */
typedef struct memory_block {
  struct memory_block *previous, *next;
  void *base;
  size_t bytes;
} memory_block;

static memory_block *block_of(void *array) { return (memory_block *)((char *)array - CACHE_LINE); }

bool require_memory(context *ctx, double bytes, const char *remedy) {
  omp_set_lock(&ctx->lock);
  const double needed = ctx->bytes_held + bytes;
  omp_unset_lock(&ctx->lock);
  if (needed <= ctx->bytes_available)
    return true;
  return fail(ctx, ARETE_TOO_LARGE,
              "This needs about %.3g GB of memory, and %.3g GB are available. %s", needed / 1e9,
              ctx->bytes_available / 1e9, remedy);
}

static memory_block *new_block(context *ctx, size_t bytes) {
  const bool large = bytes >= HUGE_PAGE;
  /* Arrays that all began on a page boundary would compete for the same cache sets. */
  const size_t stagger =
      large ? (size_t)(__atomic_fetch_add(&ctx->large_blocks, 1, __ATOMIC_RELAXED) % 32) * 17 *
                  CACHE_LINE
            : 0;
  const size_t total = stagger + CACHE_LINE + bytes;
  void *base = NULL;
  if (posix_memalign(&base, large ? HUGE_PAGE : CACHE_LINE, total) != 0)
    return NULL;
#ifdef MADV_HUGEPAGE
  /* Faulting in small pages costs more than most kernels' pass over them. */
  if (large)
    madvise(base, total, MADV_HUGEPAGE);
#endif
  memory_block *block = (memory_block *)((char *)base + stagger);
  *block = (memory_block){.base = base, .bytes = bytes};
  return block;
}

void *allocate(context *ctx, int64_t count, size_t size) {
  static const char remedy[] = "Use a smaller input, or free some memory.";
  const double bytes = (double)count * (double)size;
  if (failed(ctx) || !require_memory(ctx, bytes, remedy))
    return NULL;
  memory_block *block = count < 0 ? NULL : new_block(ctx, (size_t)count * size);
  if (!block) {
    record_error(ctx, ARETE_TOO_LARGE, "Out of memory while asking for %.3g MB. %s", bytes / 1e6,
                 remedy);
    return NULL;
  }
  omp_set_lock(&ctx->lock);
  block->next = ctx->blocks;
  if (block->next)
    block->next->previous = block;
  ctx->blocks = block;
  ctx->bytes_held += bytes;
  omp_unset_lock(&ctx->lock);
  return (char *)block + CACHE_LINE;
}

void *allocate_filled(context *ctx, int64_t count, size_t size, int byte) {
  char *array = allocate(ctx, count, size);
  if (!array)
    return NULL;
  const int64_t bytes = count * (int64_t)size;
  if (bytes <= FILL_CHUNK || omp_get_level() > ctx->caller_level)
    return memset(array, byte, (size_t)bytes);
  PARALLEL_FOR(ctx)
  for (int64_t start = 0; start < bytes; start += FILL_CHUNK)
    memset(array + start, byte, (size_t)min64(FILL_CHUNK, bytes - start));
  return array;
}

static void unlink_block(context *ctx, memory_block *block) {
  omp_set_lock(&ctx->lock);
  if (block->previous)
    block->previous->next = block->next;
  else
    ctx->blocks = block->next;
  if (block->next)
    block->next->previous = block->previous;
  ctx->bytes_held -= (double)block->bytes;
  omp_unset_lock(&ctx->lock);
}

void release(context *ctx, void *array) {
  if (array)
    unlink_block(ctx, block_of(array));
  arete_free(array);
}

void release_blocks(context *ctx, void *const *arrays, size_t count) {
  for (size_t i = 0; i < count; i++)
    release(ctx, arrays[i]);
}

void release_all(context *ctx) {
  while (ctx->blocks) {
    memory_block *block = ctx->blocks;
    ctx->blocks = block->next;
    free(block->base);
  }
}

void hand_over_blocks(context *ctx, void *const *arrays, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (arrays[i])
      unlink_block(ctx, block_of(arrays[i]));
}

void arete_free(void *array) {
  if (array)
    free(block_of(array)->base);
}

void free_blocks(void *const *arrays, size_t count) {
  for (size_t i = 0; i < count; i++)
    arete_free(arrays[i]);
}

bool list_grow(context *ctx, list *self, int64_t capacity, size_t size) {
  capacity = max64(max64(capacity, 2 * self->capacity), 64);
  void *items = allocate(ctx, capacity, size);
  if (!items)
    return false;
  if (self->items)
    memcpy(items, self->items, (size_t)self->count * size);
  release(ctx, self->items);
  self->items = items;
  self->capacity = capacity;
  return true;
}
