#include "Core/first_uses.h"

int32_t *number_by_first_use(context *ctx, const int32_t *keys, int64_t count, int64_t key_count,
                             int32_t *used) {
  int32_t *first = NEW_UNSET(ctx, int32_t, key_count), *number = NEW_UNSET(ctx, int32_t, key_count);
  if (!first || !number)
    return NULL;
  FOR_EACH_ITEM (ctx, count, place)
    if (keys[place] >= 0)
      keep_first_place(&first[keys[place]], (int32_t)place);
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, count, span) {
    int64_t found = 0;
    FOR_IN_SPAN (count, span, place)
      found += keys[place] >= 0 && first[keys[place]] == place;
    before[span] = found;
  }
  *used = (int32_t)totals_before(before, count);
  FOR_EACH_SPAN (ctx, count, span) {
    int32_t next = (int32_t)before[span];
    FOR_IN_SPAN (count, span, place)
      if (keys[place] >= 0 && first[keys[place]] == place)
        number[keys[place]] = next++;
  }
  release(ctx, first);
  return number;
}
