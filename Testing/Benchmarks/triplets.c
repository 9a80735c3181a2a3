#include "triplets.h"
#include "Core/grouping.h"
#include "Core/memory.h"

/* An entry's word holds its place in the row above its number. The diagonal has place 0. */
static uint32_t place_of(uint64_t word) { return (uint32_t)(word >> 32); }

/* Returns the length of the row. */
static int64_t sort_row(const triplets *entries, const groups *rows, int32_t row, uint64_t *words) {
  const int32_t first = rows->start[row], end = rows->start[row + 1];
  for (int32_t at = first; at < end; at++) {
    const int32_t column = entries->column[rows->items[at]];
    words[at] = (uint64_t)(column == row ? 0 : column + 1) << 32 | (uint64_t)rows->items[at];
  }
  sort_words(words + first, end - first);
  int64_t length = 1;
  for (int32_t at = first; at < end; at++)
    length += place_of(words[at]) != (at > first ? place_of(words[at - 1]) : 0);
  return length;
}

static bool assemble(context *ctx, const triplets *entries, int64_t numbers, csr *result) {
  groups rows = {0};
  uint64_t *words = NEW(ctx, uint64_t, entries->count);
  if (!words || !group_by_key(ctx, entries->row, entries->count, entries->size, &rows) ||
      !begin_csr(ctx, result, entries->size, entries->size))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < entries->size; row++)
    result->start[row] = sort_row(entries, &rows, row, words);
  const int64_t count = counts_to_offsets(ctx, result->start, result->rows);
  result->column = NEW(ctx, int32_t, count);
  result->value = NEW_ZEROED(ctx, double, numbers *count + 1);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < entries->size; row++) {
    int64_t entry = result->start[row];
    uint32_t place = 0;
    result->column[entry] = row;
    for (int32_t at = rows.start[row]; at < rows.start[row + 1]; at++) {
      if (place_of(words[at]) != place) {
        place = place_of(words[at]);
        result->column[++entry] = (int32_t)place - 1;
      }
      for (int64_t k = 0; k < numbers; k++)
        result->value[numbers * entry + k] +=
            entries->value[numbers * (int64_t)(words[at] & INT32_MAX) + k];
    }
  }
  release_groups(ctx, &rows);
  release(ctx, words);
  return true;
}

bool csr_from_triplets(context *ctx, const triplets *entries, csr *result) {
  return assemble(ctx, entries, 1, result);
}

bool block_csr_from_triplets(context *ctx, const triplets *entries, block_csr *result) {
  *result = (block_csr){.components = 3};
  return assemble(ctx, entries, 9, &result->blocks);
}
