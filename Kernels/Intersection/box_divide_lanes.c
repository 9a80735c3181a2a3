/* Deals a group of boxes as a plan says: count, prefix-sum, fill. */
#include "Core/wide.h"
#include "Intersection/box_problem.h"

enum { BINS_PER_SLAB = 64, COUNTERS = MAXIMUM_SLABS + 16 };

/* Empty for a box that takes no part. */
typedef struct slab_span {
  uint8_t first, last;
} slab_span;

/* Equal bins over the cuts. Most hold no cut, and so name the slab at once. */
typedef struct slab_finder {
  const box_plan *plan;
  float origin, bins_per_length, last_bin;
  uint8_t least_slab[BINS_PER_SLAB * MAXIMUM_SLABS + 1];
} slab_finder;

INLINE int32_t bin_of(const slab_finder *finder, float coordinate) {
  const float bin = (coordinate - finder->origin) * finder->bins_per_length;
  const float positive = bin > 0 ? bin : 0;
  return (int32_t)(positive < finder->last_bin ? positive : finder->last_bin);
}

static void prepare_finder(const box_plan *plan, slab_finder *finder) {
  const int bins = BINS_PER_SLAB * plan->groups, cuts = plan->groups - 1;
  const float span = plan->cuts[cuts - 1] - plan->cuts[0];
  finder->plan = plan;
  finder->last_bin = (float)(bins - 1);
  finder->bins_per_length = span > 0 ? (float)(bins - 4) / span : 0x1p60F;
  finder->origin = plan->cuts[0] - 2 * span / (float)bins;
  for (int slab = 0, bin = 0; slab <= cuts; slab++) {
    const int end = slab < cuts ? bin_of(finder, plan->cuts[slab]) + 1 : bins + 1;
    memset(finder->least_slab + bin, slab, (size_t)(end - bin));
    bin = end;
  }
}

INLINE int slab_of(const slab_finder *finder, const float *cuts, int32_t bin, float coordinate) {
  int slab = finder->least_slab[bin];
  slab += coordinate >= cuts[slab];
  if (__builtin_expect(coordinate >= cuts[slab], 0))
    for (int count = finder->least_slab[bin + 1] - slab + 1; count > 1; count -= count / 2)
      slab += cuts[slab + count / 2 - 1] <= coordinate ? count / 2 : 0;
  return slab;
}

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

/* Also counts the boxes that start in each slab, less those that ended in the one before. */
static void find_spans(const box_source *source, const slab_finder *finder, box_group group,
                       slab_span *restrict spans, int64_t *restrict changes) {
  const box_plan *plan = finder->plan;
  int32_t started[COUNTERS] = {0}, ended[COUNTERS] = {0};
  for (int64_t start = 0; start < group.count; start += BOX_BATCH) {
    float lower[BOX_BATCH], upper[BOX_BATCH];
    int32_t low_bin[BOX_BATCH], high_bin[BOX_BATCH];
    const int count = read_interval(source, &group, start, plan->axis, lower, upper);
    const bool by_place = plan->division == BY_PLACE;
    for (int i = 0; by_place && i < count; i++) {
      low_bin[i] = bin_of(finder, lower[i]);
      high_bin[i] = bin_of(finder, upper[i]);
    }
    for (int i = 0; i < count; i++) {
      int first = 1, last = 0;
      if (__builtin_expect(lower[i] <= upper[i] && by_place, 1)) {
        first = slab_of(finder, plan->cuts, low_bin[i], lower[i]);
        last = slab_of(finder, plan->cuts, high_bin[i], upper[i]);
      } else if (lower[i] <= upper[i]) {
        first = last = upper[i] - lower[i] > plan->longest_short;
      }
      spans[start + i] = (slab_span){(uint8_t)first, (uint8_t)last};
      started[first]++;
      ended[last + 1]++;
    }
  }
  for (int slab = 0; slab < plan->groups; slab++)
    changes[slab] = started[slab] - ended[slab];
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
  slab_span *spans = (slab_span *)(cursors + parts * COUNTERS);
  slab_finder finder;
  finder.plan = plan;
  if (plan->division == BY_PLACE)
    prepare_finder(plan, &finder);
#pragma omp parallel for num_threads(parts) if (parts > 1)
  for (int64_t part = 0; part < parts; part++) {
    const int64_t start = count * part / parts, end = count * (part + 1) / parts;
    int64_t *own = cursors + part * COUNTERS;
    find_spans(source, &finder, part_of(*group, start, end), spans + start, own);
    for (int slab = 1; slab < plan->groups; slab++)
      own[slab] += own[slab - 1];
  }
  int64_t total = 0;
  for (int slab = 0; slab < plan->groups; slab++) {
    result->start[slab] = total;
    for (int64_t part = 0; part < parts; part++) {
      const int64_t own = cursors[part * COUNTERS + slab];
      cursors[part * COUNTERS + slab] = total;
      total += own;
    }
  }
  result->start[plan->groups] = total;
  result->entries = reuse(ctx, storage, total + 32, sizeof(entry));
  if (!result->entries)
    return false;
#pragma omp parallel for num_threads(parts) if (parts > 1)
  for (int64_t part = 0; part < parts; part++) {
    const int64_t start = count * part / parts, end = count * (part + 1) / parts;
    deal(part_of(*group, start, end), spans + start, plan->axis, cursors + part * COUNTERS,
         result->entries);
  }
  return true;
}
