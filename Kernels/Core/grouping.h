/* Prefix sums, grouping and sorting. Every result is the same for any number of threads. */
#ifndef ARETE_GROUPING_H
#define ARETE_GROUPING_H

#include "Core/context.h"

#include <stdlib.h>

/* Turns counts[0 .. count) into offsets[0 .. count] in place and returns the total. */
int64_t counts_to_offsets(int64_t *counts, int64_t count);

/* Group g holds items[start[g]] up to items[start[g + 1] - 1], in ascending order. */
typedef struct groups {
  int32_t *start, *items;
} groups;

/* Groups the positions 0 .. count - 1 by their key. Negative keys are left out. */
bool group_by_key(context *ctx, const int32_t *keys, int64_t count, int64_t key_count,
                  groups *result);
void release_groups(context *ctx, groups *self);

/* Stable sort by the bits [low_bit, high_bit). May replace *words by another array. */
bool radix_sort(context *ctx, uint64_t **words, int64_t count, int low_bit, int high_bit);

/* Words sort by their key, which must not be negative. */
static inline uint64_t sortable_word(float key, int32_t item) {
  const union {
    float key;
    uint32_t bits;
  } same = {key};
  return (uint64_t)same.bits << 32 | (uint64_t)item;
}

static inline int compare_words(const void *a, const void *b) {
  const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
  return (x > y) - (x < y);
}

/* For the few words of one row or vertex. */
static inline void sort_words(uint64_t *words, int32_t count) {
  if (count > 64) {
    qsort(words, (size_t)count, sizeof *words, compare_words);
    return;
  }
  for (int32_t i = 1; i < count; i++) {
    const uint64_t moved = words[i];
    int32_t at = i;
    for (; at > 0 && words[at - 1] > moved; at--)
      words[at] = words[at - 1];
    words[at] = moved;
  }
}

/* For qsort. */
static inline int compare_doubles(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

#endif
