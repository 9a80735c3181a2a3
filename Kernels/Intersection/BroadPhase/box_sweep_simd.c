/* Sorts a problem's boxes into buckets along one axis, and tests each box against those that start
 * within it, a vector at a time. The order within a bucket does not matter. */
#include "Core/Simd/wide_packing.h"
#include "Intersection/BroadPhase/box_problem.h"

#include <float.h>

enum { BOXES_AT_ONCE = 256 };

/* The second side follows the first. After each come SWEEP_STEP boxes that meet nothing. */
typedef struct sweep {
  int sides;
  int32_t count[2], start[2], buckets;
  int64_t stride;
  /* As the problem has them: */
  float *low, *high;
  int32_t *low_key, *high_key;
  int32_t *bucket_start[2]; /* [buckets + 1] each; the position of a bucket's first box */
  /* Sorted: */
  swept_boxes boxes;
  int32_t *order, *foreign;
  int32_t *from, *reach; /* the positions of a box's candidates */
  float *bounds;         /* [axis][lower, upper][stride] */
} sweep;

static bool lay_out(context *ctx, const box_problem *problem, int dimensions, list *scratch,
                    sweep *self) {
  /* An odd number of cache lines, or the arrays would compete for the same cache sets. */
  const int64_t stride = ((divide_up(box_count(problem), SWEEP_STEP) + 3) | 1) * SWEEP_STEP;
  /* The sorted bounds replace the keys, and the places the order, to keep the cache for the rest.
   */
  const int64_t shared = max64(6, 2 * (int64_t)dimensions);
  int32_t *memory = reuse(ctx, scratch, (shared + 6) * stride, sizeof *memory);
  if (!memory)
    return false;
  int32_t *sorted = memory + shared * stride;
  *self = (sweep){.sides = problem->sides,
                  .count = {problem->side[0].count, problem->side[1].count},
                  .start = {0, problem->side[0].count + SWEEP_STEP},
                  .buckets = (int32_t)min64(box_count(problem), 1 << 22),
                  .stride = stride,
                  .low = (float *)memory,
                  .high = (float *)(memory + stride),
                  .low_key = memory + 2 * stride,
                  .high_key = memory + 3 * stride,
                  .bucket_start = {memory + 4 * stride, memory + 5 * stride},
                  .bounds = (float *)memory,
                  .order = sorted,
                  .boxes = {sorted, sorted + 4 * stride, sorted + 5 * stride},
                  .foreign = sorted + stride,
                  .from = sorted + 2 * stride,
                  .reach = sorted + 3 * stride};
  return true;
}

INLINE int32_t bucket_of(float coordinate, float origin, float per_length, float last) {
  const float bucket = (coordinate - origin) * per_length, positive = bucket > 0 ? bucket : 0;
  return (int32_t)(positive < last ? positive : last);
}

static void find_keys(const sweep *self, const box_problem *problem, box_copy copy, int axis) {
  real lowest = splat(FLT_MAX), highest = splat(-FLT_MAX);
  for (int s = 0; s < self->sides; s++) {
    const entry *entries = problem->side[s].entries;
    float *low = self->low + self->start[s], *high = self->high + self->start[s];
    const int32_t count = self->count[s];
    for (int32_t i = 0; i < count; i++) {
      __builtin_prefetch(record_at(&copy, entries[min64(i + PAGE_BOXES, count - 1)].box));
      const float *ends = record_at(&copy, entries[i].box)->bounds[axis];
      low[i] = ends[0];
      high[i] = ends[1];
    }
    store(low + count, splat(low[0]));
    for (int32_t i = 0; i < count; i += LANES) {
      lowest = real_min(lowest, load(low + i));
      highest = real_max(highest, load(low + i));
    }
  }
  float least = FLT_MAX, most = -FLT_MAX;
  for (int lane = 0; lane < LANES; lane++) {
    least = (float)lesser(least, LANE(lowest, lane));
    most = (float)greater(most, LANE(highest, lane));
  }
  const float last = (float)(self->buckets - 1),
              per_length = most > least ? last / (most - least) : 0;
  for (int s = 0; s < self->sides; s++)
    for (int32_t i = self->start[s], end = i + self->count[s]; i < end; i++) {
      self->low_key[i] = bucket_of(self->low[i], least, per_length, last);
      self->high_key[i] = bucket_of(self->high[i], least, per_length, last);
    }
}

/* A counting sort. Returns the number of tests that the sweep would make. */
static int64_t sort_keys(const sweep *self) {
  for (int s = 0; s < self->sides; s++) {
    int32_t *restrict cursors = self->bucket_start[s] + 1, *restrict order = self->order;
    const int32_t *keys = self->low_key, start = self->start[s], end = start + self->count[s];
    memset(self->bucket_start[s], 0, (size_t)(self->buckets + 2) * sizeof *cursors);
    for (int32_t i = start; i < end; i++)
      cursors[keys[i] + 1]++;
    self->bucket_start[s][0] = start;
    for (int32_t key = 0, sum = start, buckets = self->buckets; key < buckets; key++)
      cursors[key] = sum += cursors[key];
    for (int32_t i = start; i < end; i++)
      order[cursors[keys[i]]++] = i;
  }
  int64_t tests = 0;
  for (int s = 0; s < self->sides; s++) {
    const int32_t *theirs = self->bucket_start[self->sides - 1 - s];
    const bool alone = self->sides == 1;
    /* Two boxes of different sides in one bucket are tested from the first side. */
    for (int32_t at = self->start[s], end = at + self->count[s]; at < end; at++) {
      const int32_t i = self->order[at];
      const int32_t from = alone ? at + 1 : theirs[self->low_key[i] + s],
                    reach = theirs[self->high_key[i] + 1];
      self->from[at] = from;
      self->reach[at] = reach;
      tests += reach - from;
    }
  }
  return tests;
}

INLINE void gather_sorted(const sweep *self, const box_problem *problem, box_copy copy) {
  const int64_t stride = self->stride;
  float *restrict sorted = self->bounds;
  for (int s = 0; s < self->sides; s++) {
    const entry *entries = problem->side[s].entries;
    const int32_t start = self->start[s], end = start + self->count[s];
    for (int32_t at = start; at < end; at++) {
      __builtin_prefetch(
          record_at(&copy, entries[self->order[min64(at + 8, end - 1)] - start].box));
      const entry own = entries[self->order[at] - start];
      const box_record *box = record_at(&copy, own.box);
      self->boxes.places[at] = own.box;
      self->boxes.ids[at] = box->id;
      self->foreign[at] = own.foreign;
      for (int64_t axis = 0; axis < copy.dimensions; axis++) {
        sorted[2 * axis * stride + at] = box->bounds[axis][0];
        sorted[(2 * axis + 1) * stride + at] = box->bounds[axis][1];
      }
    }
    memset(self->boxes.hits + start, 0,
           (size_t)(end - start + SWEEP_STEP) * sizeof *self->boxes.hits);
    memset(self->foreign + end, 0, SWEEP_STEP * sizeof *self->foreign);
    for (int64_t array = 0; array < 2 * (int64_t)copy.dimensions; array++)
      for (int i = 0; i < SWEEP_STEP; i++)
        sorted[array * stride + end + i] = array % 2 ? 0 : INFINITY;
  }
}

/* Along an axis that was not rounded, such as the one across a plane, a tie needs no second look.
 * This moves the upper bounds to the next float, up or down, so that it no longer looks like one.
 */
static void break_ties(const sweep *self, int64_t axis, bool up) {
  float *upper = self->bounds + (2 * axis + 1) * self->stride;
  for (int32_t i = 0, end = self->start[self->sides - 1] + self->count[self->sides - 1]; i < end;
       i++) {
    float moved = (up ? upper[i] : -upper[i]) + 0.0F; /* not -0 */
    int32_t bits;
    memcpy(&bits, &moved, sizeof bits);
    bits += bits < 0 ? -1 : 1;
    memcpy(&moved, &bits, sizeof bits);
    upper[i] = up ? moved : -moved;
  }
}

/* The boxes past a's reach start after it ends, so they need no mask. */
INLINE int32_t test_step(const sweep *self, int dimensions, real least_overlap, bool with_ties,
                         int32_t a, int32_t b) {
  unsigned meet = 0, tied = 0;
  UNROLL
  for (int lane = 0; lane < SWEEP_STEP; lane += LANES) {
    real overlap = splat(0);
    for (int64_t axis = 0; axis < dimensions; axis++) {
      const float *lower = self->bounds + 2 * axis * self->stride, *upper = lower + self->stride;
      const real along =
          real_min(upper[a] - load(lower + b + lane), load(upper + b + lane) - lower[a]);
      overlap = axis == 0 ? along : real_min(overlap, along);
    }
    const lane_mask ours = (load_bits(self->foreign + b + lane) & self->foreign[a]) == 0;
    meet |= lanes_at_least(choose(ours, overlap, splat(-1)), least_overlap) << lane;
    tied |= lanes_at_least(splat(0), overlap) << lane;
  }
  return (int32_t)(with_ties ? meet | (tied & meet) << SWEEP_STEP : meet);
}

/* Appends the next steps of the boxes whose reach goes beyond the given ones. Returns how many. */
INLINE int follow_steps(const int32_t *a, const int32_t *b, int32_t *reach, int count,
                        int32_t *next_a, int32_t *next_b) {
  int kept = 0;
  for (int i = 0; i < count; i += LANES) {
    const lane_mask next = load_bits(b + i) + SWEEP_STEP, end = load_bits(reach + i);
    const unsigned more = lanes_where(next < end) & first_lanes(count - i);
    store_chosen(next_a + kept, more, load_bits(a + i));
    store_chosen(next_b + kept, more, next);
    kept += store_chosen(reach + kept, more, end);
  }
  return kept;
}

/* A batch of boxes takes its steps in rounds, so no branch depends on one box's reach, and no
 * address on the outcome of a test. */
INLINE bool sweep_side(hit_sink *sink, working_copy *boxes, sweep self, int side, int dimensions) {
  const bool ties_are_apart = !boxes->copy.rounded && !sink->search->set->touching,
             with_ties = boxes->copy.rounded && !sink->search->narrow_phase;
  const real least_overlap = splat(ties_are_apart ? FLT_TRUE_MIN : 0);
  sweep_steps steps;
  int taken = 0;
  for (int32_t start = self.start[side], last = start + self.count[side]; start < last;
       start += BOXES_AT_ONCE) {
    int count = (int)min64(BOXES_AT_ONCE, last - start);
    int32_t reach[BOXES_AT_ONCE + MAXIMUM_LANES];
    for (int i = 0; i < count; i++) {
      steps.a[taken + i] = start + i;
      steps.b[taken + i] = self.from[start + i];
      reach[i] = self.reach[start + i];
    }
    while (count > 0) {
      const int32_t *a = steps.a + taken, *b = steps.b + taken;
      int32_t *meet = steps.meet + taken;
      if (with_ties)
        for (int i = 0; i < count; i++)
          meet[i] = test_step(&self, dimensions, least_overlap, true, a[i], b[i]);
      else
        for (int i = 0; i < count; i++)
          meet[i] = test_step(&self, dimensions, least_overlap, false, a[i], b[i]);
      taken += count;
      if (taken > STEPS_AT_ONCE - BOXES_AT_ONCE) {
        if (!ISA_NAME(record_hits)(sink, boxes, self.boxes, &steps, taken))
          return false;
        taken = 0;
      }
      count = follow_steps(a, b, reach, count, steps.a + taken, steps.b + taken);
    }
  }
  return ISA_NAME(record_hits)(sink, boxes, self.boxes, &steps, taken);
}

INLINE bool sweep_sides(hit_sink *sink, working_copy *boxes, const box_problem *problem,
                        const sweep *self, int dimensions) {
  gather_sorted(self, problem,
                (box_copy){.records = boxes->copy.records, .dimensions = dimensions});
  for (int axis = 0; boxes->copy.rounded && axis < dimensions; axis++)
    if (!(boxes->copy.rounded >> axis & 1))
      break_ties(self, axis, sink->search->set->touching);
  for (int side = 0; side < self->sides; side++)
    if (!sweep_side(sink, boxes, *self, side, dimensions))
      return false;
  for (int s = 0; sink->search->counts && s < self->sides; s++)
    for (int32_t at = self->start[s], end = at + self->count[s]; at < end; at++)
      boxes->hits[self->boxes.places[at]] += self->boxes.hits[at];
  return true;
}

bool ISA_NAME(sweep_boxes)(hit_sink *sink, working_copy *boxes, const box_problem *problem,
                           int axis, double most_tests, list *scratch, bool *swept) {
  const int dimensions = boxes->copy.dimensions;
  sweep self;
  if (!lay_out(sink->ctx, problem, dimensions, scratch, &self))
    return false;
  find_keys(&self, problem, boxes->copy, axis);
  const int64_t tests = sort_keys(&self);
  *swept = (double)tests <= most_tests;
  if (!*swept)
    return true;
  __atomic_fetch_add(&sink->search->comparisons, tests, __ATOMIC_RELAXED);
  return dimensions == 3 ? sweep_sides(sink, boxes, problem, &self, 3)
                         : sweep_sides(sink, boxes, problem, &self, dimensions);
}
