#include "Skeleton/lists.h"

bool join_lists(context *ctx, list *parts, int count, size_t size, list *into) {
  int64_t before[MOST_SPANS], total = 0;
  for (int part = 0; part < count; total += parts[part++].count)
    before[part] = total;
  char *added = failed(ctx) ? NULL : list_extend(ctx, into, total, size);
  if (!added)
    return false;
  FOR_EACH_PART (ctx, count, part) {
    if (parts[part].count > 0)
      memcpy(added + before[part] * size, parts[part].items, parts[part].count * size);
    release(ctx, parts[part].items);
  }
  return true;
}

static int64_t copy_kept(char *target, const char *items, int64_t count, size_t size,
                         const bool *kept) {
  int64_t copied = 0;
  for (int64_t first = 0, run; first < count; first += run + 1) {
    const bool *gap = memchr(kept + first, false, (size_t)(count - first));
    run = gap ? gap - (kept + first) : count - first;
    if (run > 0)
      memcpy(target + copied * size, items + first * size, run * size);
    copied += run;
  }
  return copied;
}

/* Batch by batch through a buffer, since a second array would cost more to fault in than to fill.
 */
bool keep_items(context *ctx, void *items, int64_t *count, size_t size, const bool *kept) {
  enum { BLOCK_BYTES = 7680 };
  const int64_t block = BLOCK_BYTES / (int64_t)size, all = *count;
  char *buffer = allocate(ctx, min64(all, MOST_SPANS * block), size);
  if (!buffer)
    return false;
  *count = 0;
  for (int64_t batch = 0; batch < all; batch += MOST_SPANS * block) {
    const int blocks = (int)min64(divide_up(all - batch, block), MOST_SPANS);
    int64_t start[MOST_SPANS + 1];
    PARALLEL_FOR(ctx)
    for (int i = 0; i < blocks; i++) {
      const int64_t first = batch + i * block;
      start[i + 1] = copy_kept(buffer + i * block * size, (char *)items + first * size,
                               min64(block, all - first), size, kept + first);
    }
    start[0] = *count;
    for (int i = 0; i < blocks; i++)
      start[i + 1] += start[i];
    PARALLEL_FOR(ctx)
    for (int i = 0; i < blocks; i++)
      memcpy((char *)items + start[i] * size, buffer + i * block * size,
             (start[i + 1] - start[i]) * size);
    *count = start[blocks];
  }
  release(ctx, buffer);
  return true;
}

int32_t index_places(context *ctx, const int32_t *places, int64_t count, int64_t among,
                     sparse_index *index) {
  if (!index_create(ctx, index, among))
    return -1;
  FOR_EACH_ITEM (ctx, count, i)
    if (places[i] >= 0)
      index_mark_shared(index, places[i]);
  return (int32_t)index_finish(ctx, index);
}

void list_places(context *ctx, const sparse_index *index, int32_t *places) {
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < index->word_count; word++) {
    int32_t *next = places + index->words[word].before;
    for (uint32_t bits = index->words[word].bits; bits; bits &= bits - 1)
      *next++ = (int32_t)(32 * word + __builtin_ctz(bits));
  }
}
