/* Cuthill and McKee (1969), reversed, from a pseudo-peripheral row (George and Liu, 1979). */
#include "reorder.h"
#include "Core/grouping.h"
#include "Core/memory.h"

/* Lists the rows connected to the seed, breadth first, the neighbours of each by rising degree.
 * A word holds a row's degree above its number. Returns their count. */
static int32_t sweep(const csr *a, int32_t seed, int32_t stamp, int32_t *seen, uint64_t *queue) {
  int32_t count = 1;
  queue[0] = (uint64_t)seed;
  seen[seed] = stamp;
  for (int32_t done = 0; done < count; done++) {
    const int64_t row = (int64_t)(queue[done] & INT32_MAX);
    const int32_t first = count;
    for (int64_t at = a->start[row]; at < a->start[row + 1]; at++) {
      const int32_t next = a->column[at];
      if (seen[next] != stamp)
        queue[count++] = (uint64_t)(a->start[next + 1] - a->start[next]) << 32 | (uint64_t)next;
      seen[next] = stamp;
    }
    sort_words(queue + first, count - first);
  }
  return count;
}

int32_t *reverse_cuthill_mckee(context *ctx, const csr *a) {
  enum { SWEEPS = 3 };
  int32_t *new_number = NEW_UNSET(ctx, int32_t, a->rows), *seen = NEW_UNSET(ctx, int32_t, a->rows);
  uint64_t *queue = NEW(ctx, uint64_t, a->rows);
  if (failed(ctx))
    return NULL;
  for (int32_t row = 0, left = a->rows; row < a->rows; row++) {
    int32_t count = 0;
    for (int round = 0; round < SWEEPS && new_number[row] < 0; round++)
      count =
          sweep(a, round == 0 ? row : (int32_t)(queue[count - 1] & INT32_MAX), round, seen, queue);
    for (int32_t i = 0; i < count; i++)
      new_number[queue[i] & INT32_MAX] = --left;
  }
  RELEASE(ctx, seen, queue);
  return new_number;
}

bool permute_csr(context *ctx, const csr *a, const int32_t *new_number, csr *result) {
  if (!begin_csr(ctx, result, a->rows, a->columns))
    return false;
  result->sides = a->sides;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++)
    result->start[new_number[row]] = a->start[row + 1] - a->start[row];
  if (!finish_csr_lengths(ctx, result))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->rows; row++)
    for (int64_t at = a->start[row], to = result->start[new_number[row]]; at < a->start[row + 1];
         at++, to++) {
      result->column[to] = new_number[a->column[at]];
      result->value[to] = a->value[at];
    }
  return true;
}
