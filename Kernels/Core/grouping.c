#include "Core/grouping.h"

#include <string.h>

int64_t counts_to_offsets(int64_t *counts, int64_t count) {
  int64_t total = 0;
  for (int64_t i = 0; i < count; i++) {
    const int64_t own = counts[i];
    counts[i] = total;
    total += own;
  }
  counts[count] = total;
  return total;
}

void counts_to_cursors(int64_t *counts, int64_t parts, int64_t stride, int64_t keys,
                       int64_t *start) {
  int64_t total = start[0] = 0;
  for (int64_t key = 0; key < keys; start[++key] = total)
    for (int64_t part = 0; part < parts; part++) {
      const int64_t own = counts[part * stride + key];
      counts[part * stride + key] = total;
      total += own;
    }
}

/* Each part of the input counts into a histogram of its own. Their number is capped, since each
 * is as long as the result. */
bool group_by_key(context *ctx, const int32_t *keys, int64_t count, int64_t key_count,
                  groups *result) {
  if (count > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The mesh has more than 2^31 corners. Process it in parts.");
  const int64_t parts = min64(min64(ctx->threads, 8), count / 65536 + 1);
  int32_t *cursors = NEW_ZEROED(ctx, int32_t, parts * key_count);
  int32_t *start = NEW(ctx, int32_t, key_count + 1);
  int32_t *items = NEW(ctx, int32_t, count);
  if (!cursors || !start || !items)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t part = 0; part < parts; part++)
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      if (keys[i] >= 0)
        cursors[part * key_count + keys[i]]++;
  int32_t total = 0;
  for (int64_t key = 0; key < key_count; key++) {
    start[key] = total;
    for (int64_t part = 0; part < parts; part++) {
      const int32_t own = cursors[part * key_count + key];
      cursors[part * key_count + key] = total;
      total += own;
    }
  }
  start[key_count] = total;
  PARALLEL_FOR(ctx)
  for (int64_t part = 0; part < parts; part++)
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      if (keys[i] >= 0)
        items[cursors[part * key_count + keys[i]]++] = (int32_t)i;
  release(ctx, cursors);
  *result = (groups){start, items};
  return true;
}

void release_groups(context *ctx, groups *self) {
  RELEASE(ctx, self->start, self->items);
  *self = (groups){0};
}

int32_t *first_with_key(context *ctx, const uint64_t *keys, int64_t count) {
  const uint64_t places = 2 * (uint64_t)count + 1;
  int32_t *first = NEW(ctx, int32_t, count), *table = NEW_UNSET(ctx, int32_t, (int64_t)places);
  if (!first || !table)
    return NULL;
  for (int32_t i = 0; i < count; i++) {
    uint64_t at = hash_number(keys[i]) % places;
    while (table[at] >= 0 && keys[table[at]] != keys[i])
      at = (at + 1) % places;
    first[i] = table[at] = table[at] < 0 ? i : table[at];
  }
  release(ctx, table);
  return first;
}

enum { DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS, LONG_SORT = 1 << 20 };

static void sort_by_digit(context *ctx, const uint64_t *source, uint64_t *target, int64_t count,
                          int shift, uint64_t digit_mask, int64_t (*cursors)[DIGITS]) {
  const int64_t parts = ctx->threads;
  PARALLEL_FOR(ctx)
  for (int64_t part = 0; part < parts; part++) {
    memset(cursors[part], 0, sizeof cursors[part]);
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      cursors[part][source[i] >> shift & digit_mask]++;
  }
  int64_t start[DIGITS + 1];
  counts_to_cursors((int64_t *)cursors, parts, DIGITS, DIGITS, start);
  PARALLEL_FOR(ctx)
  for (int64_t part = 0; part < parts; part++)
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      target[cursors[part][source[i] >> shift & digit_mask]++] = source[i];
}

bool radix_sort(context *ctx, uint64_t **words, int64_t count, int low_bit, int high_bit) {
  uint64_t *spare = NEW(ctx, uint64_t, count);
  int64_t(*cursors)[DIGITS] = allocate(ctx, ctx->threads, sizeof *cursors);
  if (!spare || !cursors)
    return false;
  for (int shift = low_bit; shift < high_bit; shift += DIGIT_BITS) {
    if (count >= LONG_SORT && !keep_going(ctx, 0))
      return false;
    const uint64_t digit_mask = (UINT64_C(1) << min64(DIGIT_BITS, high_bit - shift)) - 1;
    sort_by_digit(ctx, *words, spare, count, shift, digit_mask, cursors);
    uint64_t *sorted = spare;
    spare = *words;
    *words = sorted;
  }
  RELEASE(ctx, spare, cursors);
  return true;
}

int compare_tallies(const void *a, const void *b) {
  const pair_tally *x = a, *y = b;
  const int which = x->key[0] == y->key[0];
  return compare_words(x->key + which, y->key + which);
}

void add_tally(context *ctx, list *tallies, pair_tally added) {
  pair_tally *last = tallies->count > 0 ? (pair_tally *)tallies->items + tallies->count - 1 : NULL;
  if (last && compare_tallies(last, &added) == 0)
    last->count += added.count;
  else
    PUSH(ctx, tallies, pair_tally, added);
}

void merge_tallies(context *ctx, list *tallies) {
  const int64_t count = tallies->count;
  if (count > 0)
    qsort(tallies->items, (size_t)count, sizeof(pair_tally), compare_tallies);
  tallies->count = 0;
  for (int64_t i = 0; i < count; i++)
    add_tally(ctx, tallies, ((const pair_tally *)tallies->items)[i]);
}
