#include "Linear/Matrices/shared_blocks.h"

#include <string.h>

static size_t block_bytes(const block_csr *a) {
  return (size_t)a->components * a->components * sizeof(double);
}

void list_block(context *ctx, const block_csr *a, int64_t at, int32_t row, uint64_t column,
                list *entries) {
  block_entry *added = APPEND(ctx, entries, block_entry, 1);
  if (!added)
    return;
  memset(added, 0, sizeof *added);
  added->row = row;
  added->column = column;
  memcpy(added->value, block_at(a, at), block_bytes(a));
}

/* Each word holds an entry's place in its row above its number. Returns the row's length. */
static int32_t order_row(const block_entry *all, const groups *by_row, int32_t row, bool square,
                         uint64_t *words) {
  const int32_t first = by_row->start[row], end = by_row->start[row + 1];
  int32_t length = 0;
  for (int32_t at = first; at < end; at++) {
    const uint64_t column = all[by_row->items[at]].column;
    words[at] =
        (square && column == (uint64_t)row ? 0 : column + 1) << 32 | (uint32_t)by_row->items[at];
  }
  sort_words(words + first, end - first);
  for (int32_t at = first; at < end; at++)
    length += at == first || words[at] >> 32 != words[at - 1] >> 32;
  return length;
}

bool add_up_blocks(context *ctx, list *entries, int32_t rows, int32_t columns, bool square,
                   block_csr *result) {
  const block_entry *all = entries->items;
  int32_t *row_of = NEW(ctx, int32_t, entries->count);
  uint64_t *words = NEW(ctx, uint64_t, entries->count);
  groups by_row = {0};
  for (int64_t i = 0; row_of && i < entries->count; i++)
    row_of[i] = all[i].row;
  if (!row_of || !words || !group_by_key(ctx, row_of, entries->count, rows, &by_row) ||
      !begin_csr(ctx, &result->blocks, rows, columns))
    return false;
  for (int32_t row = 0; row < rows; row++)
    result->blocks.start[row] = order_row(all, &by_row, row, square, words);
  if (!finish_block_lengths(ctx, result))
    return false;
  for (int64_t i = 0, at = -1; i < entries->count; i++) {
    const block_entry *next = &all[(uint32_t)words[i]];
    at += i == by_row.start[next->row] || words[i] >> 32 != words[i - 1] >> 32;
    result->blocks.column[at] = (int32_t)next->column;
    for (int k = 0; k < result->components * result->components; k++)
      block_at(result, at)[k] += next->value[k];
  }
  RELEASE(ctx, row_of, words, by_row.start, by_row.items, entries->items);
  return true;
}

bool move_diagonal_to_owners(context *ctx, const halo *shared, const block_csr *a) {
  if (!shared)
    return true;
  const sharing *nodes = shared->nodes;
  const int64_t numbers = (int64_t)a->components * a->components;
  double *blocks = NEW(ctx, double, numbers * nodes->count);
  for (int64_t slot = 0; blocks && slot < nodes->count; slot++)
    memcpy(blocks + numbers * slot, block_at(a, a->blocks.start[nodes->item[slot]]),
           block_bytes(a));
  if (!blocks || !reduce_slots(ctx, nodes, blocks, numbers, ARETE_SUM))
    return false;
  for (int64_t slot = 0; slot < nodes->count; slot++)
    for (int64_t k = 0; k < numbers; k++)
      block_at(a, a->blocks.start[nodes->item[slot]])[k] =
          nodes->is_copy[slot] ? 0 : blocks[numbers * slot + k];
  release(ctx, blocks);
  return true;
}

static uint64_t key_of(const context *ctx, const known_columns *self, int32_t column) {
  return column < self->own_count
             ? (uint64_t)own_rank(ctx) << 32 | (uint64_t)column
             : ((const uint64_t *)self->foreign.items)[column - self->own_count];
}

/* From keys to columns. New ones are added in the order of their keys, which keeps the two columns
 * of a coarse node together. */
static bool learn_columns(context *ctx, known_columns *self, const list *entries) {
  block_entry *all = entries->items;
  const int64_t known = self->foreign.count;
  uint64_t *keys = copy_with_room(ctx, self->foreign.items, known, entries->count, sizeof *keys);
  if (!keys)
    return false;
  for (int64_t i = 0; i < entries->count; i++)
    keys[known + i] = all[i].column;
  const int count = (int)sort_distinct(keys, known + entries->count);
  int32_t *column = NEW_UNSET(ctx, int32_t, count);
  if (!column)
    return false;
  for (int32_t i = 0; i < known; i++)
    column[range_holding((int64_t *)keys, count, ((const int64_t *)self->foreign.items)[i])] =
        self->own_count + i;
  for (int i = 0; i < count; i++)
    if (keys[i] >> 32 == (uint64_t)own_rank(ctx))
      column[i] = (int32_t)keys[i];
    else if (column[i] < 0 && PUSH(ctx, &self->foreign, uint64_t, keys[i]))
      column[i] = self->own_count + (int32_t)self->foreign.count - 1;
  for (int64_t i = 0; i < entries->count; i++)
    all[i].column = column[range_holding((int64_t *)keys, count, (int64_t)all[i].column)];
  RELEASE(ctx, keys, column);
  return !failed(ctx);
}

/* Shared rows come from `sums`, and the others from `p`. */
static bool replace_rows(context *ctx, const sharing *nodes, block_csr *sums, block_csr *p) {
  block_csr merged = {.components = p->components};
  if (!begin_csr(ctx, &merged.blocks, p->blocks.rows, sums->blocks.columns))
    return false;
  for (int32_t row = 0; row < p->blocks.rows; row++) {
    const int64_t *start = (is_shared(nodes, row) ? sums : p)->blocks.start + row;
    merged.blocks.start[row] = start[1] - start[0];
  }
  if (!finish_block_lengths(ctx, &merged))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < p->blocks.rows; row++) {
    const block_csr *source = is_shared(nodes, row) ? sums : p;
    const int64_t from = source->blocks.start[row], to = merged.blocks.start[row];
    const size_t length = (size_t)(merged.blocks.start[row + 1] - to);
    memcpy(merged.blocks.column + to, source->blocks.column + from, length * sizeof(int32_t));
    memcpy(block_at(&merged, to), block_at(source, from), length * block_bytes(p));
  }
  release_block_csr(ctx, sums);
  release_block_csr(ctx, p);
  *p = merged;
  return true;
}

bool sum_shared_rows(context *ctx, const halo *shared, known_columns *columns, block_csr *p) {
  if (!shared)
    return true;
  const sharing *nodes = shared->nodes;
  list own = {0}, all;
  for (const int32_t *row = nodes->item; row < nodes->item + nodes->count; row++)
    for (int64_t at = p->blocks.start[*row]; at < p->blocks.start[*row + 1]; at++)
      list_block(ctx, p, at, *row, key_of(ctx, columns, p->blocks.column[at]), &own);
  block_csr sums = {.components = p->components};
  return tell_sharers(ctx, nodes, &own, sizeof(block_entry), &all) &&
         move_items(ctx, &own, &all, sizeof(block_entry)) && learn_columns(ctx, columns, &all) &&
         add_up_blocks(ctx, &all, p->blocks.rows,
                       columns->own_count + (int32_t)columns->foreign.count, false, &sums) &&
         replace_rows(ctx, nodes, &sums, p);
}

halo *share_columns(context *ctx, const halo *shared, known_columns *columns, const block_csr *p) {
  const sharing *nodes = shared->nodes;
  bool *in_shared_row = NEW_ZEROED(ctx, bool, p->blocks.columns);
  list candidates = {0};
  if (!in_shared_row)
    return NULL;
  for (const int32_t *row = nodes->item; row < nodes->item + nodes->count; row++)
    for (int64_t at = p->blocks.start[*row]; at < p->blocks.start[*row + 1]; at++)
      in_shared_row[p->blocks.column[at]] = true;
  for (int32_t column = 0; column < p->blocks.columns; column++)
    if (in_shared_row[column])
      add_candidate(ctx, &candidates,
                    (candidate){key_of(ctx, columns, column), column, column < columns->own_count});
  RELEASE(ctx, in_shared_row, columns->foreign.items);
  return new_halo(ctx, p->blocks.columns, &candidates, p->components);
}
