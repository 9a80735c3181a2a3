/* Turns the bits of a sweep's steps into pairs of ids, and counts them for their boxes. */
#include "Core/Simd/wide_packing.h"
#include "Intersection/BroadPhase/box_problem.h"

/* Positions in the sweep. */
typedef struct hit_batch {
  int32_t a[NARROW_BATCH], b[NARROW_BATCH];
} hit_batch;

INLINE int append_hits(int32_t a, int32_t b, unsigned meet, hit_batch *hits, int count) {
  const lane_mask repeated = a + (lane_mask){0};
  UNROLL
  for (int lane = 0; lane < SWEEP_STEP; lane += LANES)
    memcpy(hits->a + count + lane, &repeated, sizeof repeated);
  return store_lane_indices(hits->b + count, meet, SWEEP_STEP, b);
}

INLINE id_pair pair_at(const int32_t *ids, const hit_batch *hits, int index) {
  const int32_t a = ids[hits->a[index]], b = ids[hits->b[index]];
  return (id_pair){a < b ? a : b, a < b ? b : a};
}

static bool accept_hits(hit_sink *sink, swept_boxes swept, const hit_batch *hits, int count) {
  const box_search *search = sink->search;
  id_pair pairs[NARROW_BATCH];
  for (int i = 0; i < count; i++)
    pairs[i] = pair_at(swept.ids, hits, i);
  if (!search->narrow_phase) {
    for (int i = 0; i < count; i++)
      swept.hits[hits->b[i]]++;
    return deliver_pairs(sink, pairs, count);
  }
  uint8_t keep[NARROW_BATCH];
  search->narrow_phase(search->objects, pairs, count, keep);
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (keep[i]) {
      swept.hits[hits->a[i]]++;
      swept.hits[hits->b[i]]++;
      pairs[kept++] = pairs[i];
    }
  return deliver_pairs(sink, pairs, kept);
}

bool ISA_NAME(record_hits)(hit_sink *sink, working_copy *boxes, swept_boxes swept,
                           sweep_steps *steps, int count) {
  uint32_t any = 0;
  for (int i = 0; i < count; i++)
    any |= (uint32_t)steps->meet[i];
  if (any >> SWEEP_STEP && !settle_ties(sink, boxes, swept.places, steps, count))
    return false;
  int32_t fruitful[STEPS_AT_ONCE + MAXIMUM_LANES];
  int total = 0;
  for (int i = 0; i < count; i += LANES) {
    const unsigned bits = lanes_where(load_bits(steps->meet + i) != 0) & first_lanes(count - i);
    total += store_lane_indices(fruitful + total, bits, LANES, i);
  }
  /* Without a narrow phase every hit counts, so a step's own box gets them all at once. */
  const bool certain = !sink->search->narrow_phase;
  for (int next = 0; next < total;) {
    hit_batch hits;
    int taken = 0;
    for (; next < total && taken <= NARROW_BATCH - SWEEP_STEP; next++) {
      const int32_t step = fruitful[next], a = steps->a[step];
      const int added = append_hits(a, steps->b[step], (unsigned)steps->meet[step], &hits, taken);
      swept.hits[a] += certain ? added : 0;
      taken += added;
    }
    if (!accept_hits(sink, swept, &hits, taken))
      return false;
  }
  return keep_going(sink->ctx, sink->progress);
}
