#include "Fem/part_sizes.h"

int64_t *measure_parts(context *ctx, const fem_space *space, const int32_t *part_of,
                       int32_t part_count) {
  const int64_t count = space->elements.count;
  int64_t *sizes = NEW_ZEROED(ctx, int64_t, part_count);
  if (!sizes)
    return NULL;
  FOR_EACH_SPAN (ctx, count, span) {
    int64_t run = 0;
    FOR_IN_SPAN (count, span, element) {
      run++;
      if (element + 1 < element_end && part_of[element + 1] == part_of[element])
        continue;
      __atomic_fetch_add(&sizes[part_of[element]], run, __ATOMIC_RELAXED);
      run = 0;
    }
  }
  return sum_values_over_ranks(ctx, sizes, ARETE_INT64, part_count) ? sizes : NULL;
}
