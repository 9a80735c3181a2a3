/* Memory belongs to the context, so that an error needs no clean-up beyond `return false`.
 * A failed allocation returns NULL and records the error. All of these are safe on any thread. */
#ifndef ARETE_MEMORY_H
#define ARETE_MEMORY_H

#include "Core/context.h"

#include <string.h>

/* Aligned to 64 bytes. */
void *allocate(context *ctx, int64_t count, size_t size);
void *allocate_filled(context *ctx, int64_t count, size_t size, int byte);
#define NEW(ctx, type, count) ((type *)allocate(ctx, count, sizeof(type)))
#define NEW_ZEROED(ctx, type, count) ((type *)allocate_filled(ctx, count, sizeof(type), 0))
/* Every integer is -1. */
#define NEW_UNSET(ctx, type, count) ((type *)allocate_filled(ctx, count, sizeof(type), 0xff))

/* memcpy, on all threads. */
void copy_bytes(context *ctx, void *target, const void *source, int64_t bytes);
/* A copy of `count` items, with room for `more`. */
void *copy_with_room(context *ctx, const void *items, int64_t count, int64_t more, size_t size);
#define COPY(ctx, array, count) copy_with_room(ctx, array, count, 0, sizeof *(array))
/* A copy of items[index[0]], items[index[1]] and so on. */
void *pick_items(context *ctx, const void *items, const int32_t *index, int64_t count, size_t size);

/* Frees a block before the end of the call. NULL is allowed. */
void release(context *ctx, void *array);
void release_blocks(context *ctx, void *const *arrays, size_t count);
#define BLOCKS(...) \
  (void *const[]){__VA_ARGS__}, sizeof((void *const[]){__VA_ARGS__}) / sizeof(void *)
#define RELEASE(ctx, ...) release_blocks(ctx, BLOCKS(__VA_ARGS__))
void free_arena(arena *self);
/* The same, within the call whose blocks it holds. */
void release_arena(context *ctx, arena *self);

/* Is called just before the block is freed, in whichever way. */
void set_finalizer(void *array, void (*finalize)(void *array));

/* Lets blocks outlive the call; the caller frees each with arete_free. */
void hand_over_blocks(context *ctx, void *const *arrays, size_t count);
#define HAND_OVER(ctx, ...) hand_over_blocks(ctx, BLOCKS(__VA_ARGS__))
void free_blocks(void *const *arrays, size_t count);
#define FREE_ALL(...) free_blocks(BLOCKS(__VA_ARGS__))

/* Refuses work whose estimate does not fit, before anything is allocated. */
bool require_memory(context *ctx, double bytes, const char *remedy);

/* Sets what the call can still take: the least that the machine, its control groups and the
 * address-space limit leave, in equal shares for the processes on the machine. */
void measure_memory(context *ctx);

/* An array that grows at its end. Start from all zeros. */
typedef struct list {
  void *items;
  int64_t count, capacity;
} list;

bool list_grow(context *ctx, list *self, int64_t capacity, size_t size);

/* Appends `count` unset items and returns the first, or NULL. */
static inline void *list_extend(context *ctx, list *self, int64_t count, size_t size) {
  if ((!self->items || self->count + count > self->capacity) &&
      !list_grow(ctx, self, self->count + count, size))
    return NULL;
  self->count += count;
  return (char *)self->items + (size_t)(self->count - count) * size;
}
#define APPEND(ctx, self, type, count) ((type *)list_extend(ctx, self, count, sizeof(type)))

/* Appends one item: a value, or an initializer in braces. */
#define PUSH(ctx, self, type, ...) list_push(ctx, self, (type[]){__VA_ARGS__}, sizeof(type))
static inline bool list_push(context *ctx, list *self, const void *item, size_t size) {
  void *added = list_extend(ctx, self, 1, size);
  return added && memcpy(added, item, size);
}

/* Appends one list to another, and releases it. */
bool move_items(context *ctx, list *from, list *to, size_t size);

#endif
