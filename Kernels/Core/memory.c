#include "Core/memory.h"
#include "Core/spans.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  CACHE_LINE = 64,
  SMALLEST_PAGE = 1 << 12,
  LARGEST_PAGE = 1 << 16,
  HUGE_PAGE = 2 << 20,
  FILL_CHUNK = 1 << 17
};

/* Stands in the cache line before each array. */
typedef struct memory_block {
  struct memory_block *previous, *next;
  arena *owner;
  void *base;
  size_t bytes, mapped; /* mapped: 0 on the heap */
  void (*finalize)(void *array);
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

/* Straight from the system, so that it goes back when it is freed: the heap would keep it, in
 * huge pages. Faulting in small pages costs more than most kernels' pass over them. */
static void *map_aligned(size_t bytes) {
  char *mapped =
      mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return NULL;
  /* The header lies before the first huge page, or writing it would fault that in on one thread. */
  const size_t before = -((uintptr_t)mapped + LARGEST_PAGE) % HUGE_PAGE;
  munmap(mapped, before);
  munmap(mapped + before + bytes, HUGE_PAGE - before);
#ifdef MADV_HUGEPAGE
  madvise(mapped + before, bytes, MADV_HUGEPAGE);
#endif
  return mapped + before;
}

static memory_block *new_block(context *ctx, size_t bytes) {
  const bool large = bytes >= HUGE_PAGE;
  /* Arrays that all began on a page boundary would compete for the same cache sets. */
  const size_t stagger =
      large ? (size_t)(__atomic_fetch_add(&ctx->large_blocks, 1, __ATOMIC_RELAXED) % 32) * 17 *
                  CACHE_LINE
            : 0;
  const size_t total = stagger + CACHE_LINE + bytes,
               mapped = large ? (total + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE : 0;
  void *base = large ? map_aligned(mapped) : NULL;
  if (large ? !base : posix_memalign(&base, CACHE_LINE, total) != 0)
    return NULL;
  memory_block *block = (memory_block *)((char *)base + stagger);
  *block = (memory_block){.base = base, .bytes = bytes, .mapped = mapped};
  return block;
}

void set_finalizer(void *array, void (*finalize)(void *array)) {
  block_of(array)->finalize = finalize;
}

static void free_block(memory_block *block) {
  if (block->finalize)
    block->finalize((char *)block + CACHE_LINE);
  if (block->mapped)
    munmap(block->base, block->mapped);
  else
    free(block->base);
}

void *allocate(context *ctx, int64_t count, size_t size) {
  static const char remedy[] = "Use a smaller input, or free some memory.";
  const double bytes = (double)count * (double)size;
  /* Most long passes begin with a large array, and their callers expect this to fail. */
  const bool polls = bytes >= HUGE_PAGE && omp_get_level() == ctx->caller_level;
  if ((polls ? !keep_going(ctx, 0) : failed(ctx)) || !require_memory(ctx, bytes, remedy))
    return NULL;
  memory_block *block = count < 0 ? NULL : new_block(ctx, (size_t)count * size);
  if (!block) {
    record_error(ctx, ARETE_TOO_LARGE, "Out of memory while asking for %.3g MB. %s", bytes / 1e6,
                 remedy);
    return NULL;
  }
  omp_set_lock(&ctx->lock);
  block->owner = ctx->lasting ? ctx->lasting : &ctx->own;
  block->owner->bytes += bytes;
  block->next = block->owner->blocks;
  if (block->next)
    block->next->previous = block;
  block->owner->blocks = block;
  ctx->bytes_held += bytes;
  ctx->status->peak_bytes = greater(ctx->status->peak_bytes, ctx->bytes_held);
  omp_unset_lock(&ctx->lock);
  return (char *)block + CACHE_LINE;
}

void *allocate_filled(context *ctx, int64_t count, size_t size, int byte) {
  char *array = allocate(ctx, count, size);
  if (!array)
    return NULL;
  const int64_t bytes = count * (int64_t)size;
  if (bytes <= 2 * (int64_t)FILL_CHUNK || omp_get_level() > ctx->caller_level)
    return memset(array, byte, (size_t)bytes);
  /* The system gives zeros. Touching its pages makes it do so now, on all threads. */
  const bool is_filled = byte == 0 && block_of(array)->mapped;
  const int64_t chunk = block_of(array)->mapped ? HUGE_PAGE : FILL_CHUNK;
  PARALLEL_FOR(ctx)
  for (int64_t start = 0; start < bytes; start += chunk) {
    const int64_t length = min64(chunk, bytes - start);
    if (!is_filled)
      memset(array + start, byte, (size_t)length);
    for (int64_t at = 0; is_filled && at < length; at += SMALLEST_PAGE)
      array[start + at] = 0;
  }
  return array;
}

void copy_bytes(context *ctx, void *target, const void *source, int64_t bytes) {
  const int64_t lines = bytes / CACHE_LINE;
  if (span_count(lines) == 1 || omp_get_level() > ctx->caller_level) {
    if (bytes > 0)
      memcpy(target, source, (size_t)bytes);
    return;
  }
  FOR_EACH_SPAN (ctx, lines, span) {
    const int64_t first = CACHE_LINE * span_start(lines, span),
                  end = span + 1 < span_count(lines) ? CACHE_LINE * span_start(lines, span + 1)
                                                     : bytes;
    memcpy((char *)target + first, (const char *)source + first, (size_t)(end - first));
  }
}

void *copy_with_room(context *ctx, const void *items, int64_t count, int64_t more, size_t size) {
  void *copy = allocate(ctx, count + more, size);
  if (copy)
    copy_bytes(ctx, copy, items, count * (int64_t)size);
  return copy;
}

void *pick_items(context *ctx, const void *items, const int32_t *index, int64_t count,
                 size_t size) {
  char *picked = allocate(ctx, count, size);
  if (!picked)
    return NULL;
  FOR_EACH_ITEM (ctx, count, i)
    memcpy(picked + i * size, (const char *)items + index[i] * size, size);
  return picked;
}

static void unlink_block(context *ctx, memory_block *block) {
  omp_set_lock(&ctx->lock);
  if (block->previous)
    block->previous->next = block->next;
  else
    block->owner->blocks = block->next;
  if (block->next)
    block->next->previous = block->previous;
  block->owner->bytes -= (double)block->bytes;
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

void free_arena(arena *self) {
  while (self->blocks) {
    memory_block *block = self->blocks;
    self->blocks = block->next;
    free_block(block);
  }
  self->bytes = 0;
}

void release_arena(context *ctx, arena *self) {
  ctx->bytes_held -= self->bytes;
  free_arena(self);
}

void hand_over_blocks(context *ctx, void *const *arrays, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (arrays[i])
      unlink_block(ctx, block_of(arrays[i]));
}

void arete_free(void *array) {
  if (array)
    free_block(block_of(array));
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
  copy_bytes(ctx, items, self->items, self->count * (int64_t)size);
  release(ctx, self->items);
  self->items = items;
  self->capacity = capacity;
  return true;
}

bool move_items(context *ctx, list *from, list *to, size_t size) {
  void *target = list_extend(ctx, to, from->count, size);
  if (target)
    copy_bytes(ctx, target, from->items, from->count * (int64_t)size);
  release(ctx, from->items);
  return target;
}
