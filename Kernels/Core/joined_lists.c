#include "Core/joined_lists.h"

bool append_lists(context *ctx, const list *from, int64_t count, size_t size, list *to) {
  int64_t *start = NEW(ctx, int64_t, count), total = 0;
  for (int64_t i = 0; start && i < count; total += from[i++].count)
    start[i] = total;
  char *target = total > 0 ? list_extend(ctx, to, total, size) : NULL;
  if (failed(ctx))
    return false;
#pragma omp parallel for schedule(dynamic, 1 + count / 1024) \
    num_threads(span_team(ctx, total *(int64_t)size / 16))
  for (int64_t i = 0; i < count; i++) {
    if (target && from[i].count > 0)
      memcpy(target + (size_t)start[i] * size, from[i].items, (size_t)from[i].count * size);
    release(ctx, from[i].items);
  }
  release(ctx, start);
  return true;
}
