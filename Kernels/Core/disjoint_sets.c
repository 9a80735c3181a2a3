#include "Core/disjoint_sets.h"
#include "Core/spans.h"

int32_t *new_sets(context *ctx, int64_t count) {
  int32_t *parent = NEW(ctx, int32_t, count);
  if (!parent)
    return NULL;
  FOR_EACH_ITEM (ctx, count, member)
    parent[member] = (int32_t)member;
  return parent;
}

void flatten_sets(context *ctx, int32_t *parent, int64_t count) {
  FOR_EACH_ITEM (ctx, count, member)
    store_atomically(&parent[member], find_set_atomically(parent, (int32_t)member));
}

/* Below -1, so that it can stand in place of a parent. It is its own inverse. */
static int32_t as_number(int32_t number) { return -2 - number; }

/* A member's parent comes before it, so in each span one pass leads every member to a root, or to
 * a member of an earlier span. */
int32_t number_sets(context *ctx, int32_t *parent, int64_t count) {
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, count, span) {
    int64_t roots = 0;
    FOR_IN_SPAN (count, span, member)
      roots += parent[member] == member;
    before[span] = roots;
  }
  const int64_t sets = totals_before(before, count);
  FOR_EACH_SPAN (ctx, count, span) {
    const int64_t first = span_start(count, span);
    int32_t next = (int32_t)before[span];
    FOR_IN_SPAN (count, span, member)
      if (parent[member] >= first)
        parent[member] = parent[member] == member ? as_number(next++) : parent[parent[member]];
  }
  FOR_EACH_ITEM (ctx, count, member) {
    int32_t found = parent[member];
    if (found < 0)
      continue;
    while (found >= 0)
      found = load_atomically(&parent[found]);
    store_atomically(&parent[member], found);
  }
  FOR_EACH_ITEM (ctx, count, member)
    parent[member] = as_number(parent[member]);
  return (int32_t)sets;
}
