/* Deals a group of boxes as a plan says: count, prefix-sum, fill. */
#include "Intersection/BroadPhase/slab_finder.h"

enum { COUNTERS = MAXIMUM_SLABS + 16 };

INLINE int read_interval(const box_source *source, const box_group *group, int64_t start, int axis,
                         float *lower, float *upper) {
  if (!source->copy)
    return ISA_NAME(read_axis)(source->set, source->frame, group, start, axis, lower, upper);
  const int count = (int)min64(BOX_BATCH, group->count - start);
  for (int i = 0; i < count; i++) {
    const float *ends = record_at(source->copy, group->entries[start + i].box)->bounds[axis];
    lower[i] = ends[0];
    upper[i] = ends[1];
  }
  return count;
}

static void find_all_spans(const box_source *source, const box_plan *plan, box_group group,
                           slab_span *spans) {
  slab_finder finder;
  prepare_finder(plan, &finder);
  for (int64_t start = 0; start < group.count; start += BOX_BATCH) {
    float lower[BOX_BATCH], upper[BOX_BATCH];
    const int count = read_interval(source, &group, start, plan->axis, lower, upper);
    find_spans(&finder, lower, upper, count, spans + start);
  }
}

static void count_spans(const slab_span *spans, int64_t count, int slabs, int64_t *sizes) {
  int32_t started[COUNTERS] = {0}, ended[COUNTERS] = {0};
  for (int64_t i = 0; i < count; i++) {
    const slab_span span = spans[i];
    started[span.first]++;
    ended[span.last + 1]++;
  }
  for (int slab = 0, open = 0; slab < slabs; slab++)
    sizes[slab] = open += started[slab] - ended[slab];
}

/* Most boxes lie in one slab or two, at random, so that case takes no branch: in one slab, the
 * second write replaces the first. */
static void deal(box_group group, const slab_span *spans, int axis, int64_t *restrict cursors,
                 entry *restrict entries) {
  for (int64_t i = 0; i < group.count; i++) {
    const int first = spans[i].first, last = spans[i].last;
    const entry native = entry_at(&group, i),
                foreign = {native.box, (uint8_t)(native.foreign | 1 << axis)};
    if (__builtin_expect((unsigned)(last - first) > 1, 0)) {
      if (first > last)
        continue;
      for (int slab = first + 1; slab < last; slab++)
        entries[cursors[slab]++] = foreign;
    }
    const int64_t at_first = cursors[first], at_last = cursors[last];
    /* There are more slabs than the processor follows by itself. */
    __builtin_prefetch((const char *)&entries[at_first] + 128, 1);
    entries[at_last] = foreign;
    entries[at_first] = native;
    cursors[first] = at_first + 1;
    cursors[last] = at_last + 1;
  }
}

bool ISA_NAME(divide_group)(context *ctx, const box_source *source, const box_plan *plan,
                            const box_group *group, list *scratch, list *storage,
                            divided_group *result) {
  const int64_t parts = source->copy ? 1 : ctx->threads, count = group->count;
  int64_t *cursors = reuse(ctx, scratch, parts * COUNTERS + count / 4 + 1, sizeof *cursors);
  if (!cursors)
    return false;
  slab_span *spans = source->spans ? source->spans : (slab_span *)(cursors + parts * COUNTERS);
#pragma omp parallel for num_threads(team_within(ctx, parts)) if (parts > 1)
  for (int64_t part = 0; part < parts; part++) {
    const int64_t start = count * part / parts, end = count * (part + 1) / parts;
    if (!source->spans)
      find_all_spans(source, plan, part_of(*group, start, end), spans + start);
    count_spans(spans + start, end - start, plan->groups, cursors + part * COUNTERS);
  }
  counts_to_cursors(cursors, parts, COUNTERS, plan->groups, result->start);
  result->entries = reuse(ctx, storage, result->start[plan->groups] + 32, sizeof(entry));
  if (!result->entries)
    return false;
#pragma omp parallel for num_threads(team_within(ctx, parts)) if (parts > 1)
  for (int64_t part = 0; part < parts; part++) {
    const int64_t start = count * part / parts, end = count * (part + 1) / parts;
    deal(part_of(*group, start, end), spans + start, plan->axis, cursors + part * COUNTERS,
         result->entries);
  }
  return true;
}
