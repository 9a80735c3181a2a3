/* The groups into which a plan puts a box. For files that are compiled for each instruction set. */
#ifndef ARETE_SLAB_FINDER_H
#define ARETE_SLAB_FINDER_H

#include "Core/Simd/wide.h"
#include "Intersection/BroadPhase/box_problem.h"

enum { BINS_PER_SLAB = 64 };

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

static inline void prepare_finder(const box_plan *plan, slab_finder *finder) {
  finder->plan = plan;
  if (plan->division != BY_PLACE)
    return;
  const int bins = BINS_PER_SLAB * plan->groups, cuts = plan->groups - 1;
  const float span = plan->cuts[cuts - 1] - plan->cuts[0];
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

/* Of up to BOX_BATCH intervals along the plan's axis. */
INLINE void find_spans(const slab_finder *finder, const float *lower, const float *upper, int count,
                       slab_span *restrict spans) {
  const box_plan *plan = finder->plan;
  if (plan->division == BY_PLACE) {
    int32_t low_bin[BOX_BATCH], high_bin[BOX_BATCH];
    for (int i = 0; i < count; i++) {
      low_bin[i] = bin_of(finder, lower[i]);
      high_bin[i] = bin_of(finder, upper[i]);
    }
    for (int i = 0; i < count; i++) {
      spans[i].first = (uint8_t)slab_of(finder, plan->cuts, low_bin[i], lower[i]);
      spans[i].last = (uint8_t)slab_of(finder, plan->cuts, high_bin[i], upper[i]);
    }
  } else {
    for (int i = 0; i < count; i++)
      spans[i].first = spans[i].last =
          plan->division == BY_LENGTH && upper[i] - lower[i] > plan->longest_short;
  }
  int absent = 0;
  for (int i = 0; i < count; i++)
    absent |= lower[i] > upper[i];
  for (int i = 0; absent && i < count; i++)
    spans[i] = lower[i] > upper[i] ? (slab_span){1, 0} : spans[i];
}

#endif
