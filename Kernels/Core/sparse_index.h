/* Numbers the marked places of a large, mostly empty grid in scan order, at two bits a place. */
#ifndef ARETE_SPARSE_INDEX_H
#define ARETE_SPARSE_INDEX_H

#include "Core/memory.h"
#include "Core/spans.h"

typedef struct index_word {
  uint32_t bits;
  int32_t before;
} index_word;

typedef struct sparse_index {
  index_word *words;
  int64_t word_count;
} sparse_index;

static inline bool index_create(context *ctx, sparse_index *self, int64_t places) {
  self->word_count = places / 32 + 1;
  self->words = NEW_ZEROED(ctx, index_word, self->word_count);
  return self->words;
}

static inline void index_mark(sparse_index *self, int64_t place) {
  self->words[place >> 5].bits |= 1U << (place & 31);
}

/* Safe on any thread. */
static inline void index_mark_shared(sparse_index *self, int64_t place) {
  uint32_t *bits = &self->words[place >> 5].bits;
  if (!(__atomic_load_n(bits, __ATOMIC_RELAXED) >> (place & 31) & 1))
    __atomic_fetch_or(bits, 1U << (place & 31), __ATOMIC_RELAXED);
}

static inline void index_unmark(sparse_index *self, int64_t place) {
  self->words[place >> 5].bits &= ~(1U << (place & 31));
}

SHARED bool index_has(const sparse_index *self, int64_t place) {
  return self->words[place >> 5].bits >> (place & 31) & 1;
}

/* Without the instruction, which the baseline lacks, the builtin is a library call. */
SHARED int32_t count_bits(uint32_t bits) {
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return (int32_t)(((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
}

/* Call after marking. Returns the number of marked places, which must fit 31 bits for use. */
static inline int64_t index_finish(context *ctx, sparse_index *self) {
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, self->word_count, span) {
    int64_t marked = 0;
    FOR_IN_SPAN (self->word_count, span, i)
      marked += count_bits(self->words[i].bits);
    before[span] = marked;
  }
  const int64_t total = totals_before(before, self->word_count);
  FOR_EACH_SPAN (ctx, self->word_count, span) {
    int64_t marked = before[span];
    FOR_IN_SPAN (self->word_count, span, i) {
      self->words[i].before = (int32_t)min64(marked, INT32_MAX);
      marked += count_bits(self->words[i].bits);
    }
  }
  return total;
}

/* The number of marked places before this one. */
SHARED int32_t index_rank(const sparse_index *self, int64_t place) {
  const index_word word = self->words[place >> 5];
  return word.before + count_bits(word.bits & ((1U << (place & 31)) - 1));
}

/* The number of a marked place, or -1. */
static inline int32_t index_find(const sparse_index *self, int64_t place) {
  return index_has(self, place) ? index_rank(self, place) : -1;
}

/* The first marked place from `place` on, or -1. */
static inline int64_t index_next(const sparse_index *self, int64_t place) {
  int64_t word = place >> 5;
  uint32_t bits = self->words[word].bits & ~((1U << (place & 31)) - 1);
  while (!bits && ++word < self->word_count)
    bits = self->words[word].bits;
  return bits ? 32 * word + __builtin_ctz(bits) : -1;
}

#endif
