/* Chooses from a sample how to divide a problem. Everything is tested by rank, not by distance, so
 * clusters and outliers look like any other data. A poor choice costs time, never a pair. */
#include "Intersection/BroadPhase/box_problem.h"

#include <string.h>

enum { SMALLEST_SAMPLE = 64, BOXES_PER_SAMPLE = 64, FRAME_SAMPLE = BOX_BATCH };

/* Narrower slabs copy more boxes into their neighbours; wider ones leave more to test. */
static const double copies_per_box = 0.2, tests_per_box = 8;
/* The share of the possible pairs that a cut may leave: a good one, and one of last resort. */
static const double good_cut = 0.7, poor_cut = 0.9;

/* One box from each of equal stretches, jittered so as not to fall in step with a lattice. */
box_group sample_group(const box_group *group, int64_t wanted, entry *entries) {
  const int64_t count = min64(wanted, group->count);
  for (int64_t i = 0; i < count; i++) {
    const int64_t start = group->count * i / count, end = group->count * (i + 1) / count;
    const uint64_t jitter = (uint32_t)((uint64_t)(i + 1) * (uint64_t)(i + 7) * 2654435761U);
    entries[i] = entry_at(group, start + (int64_t)(jitter * (uint64_t)(end - start) >> 32));
  }
  return (box_group){entries, 0, (int32_t)count};
}

box_problem pick_sample(const box_problem *problem, entry *entries) {
  const int64_t wanted =
      min64(max64(box_count(problem) / BOXES_PER_SAMPLE, SMALLEST_SAMPLE), LARGEST_SAMPLE);
  box_problem sample = {.sides = problem->sides};
  for (int64_t s = 0; s < problem->sides; s++)
    sample.side[s] = sample_group(&problem->side[s], wanted, entries + s * LARGEST_SAMPLE);
  return sample;
}

/* Floats are finest around 0, so the median goes there. */
box_frame fit_frame(const context *ctx, const box_set *set, const box_group *group) {
  entry entries[FRAME_SAMPLE];
  box_batch batch;
  const box_group sample = sample_group(group, set->exact_in_float ? 0 : FRAME_SAMPLE, entries);
  const int count = ISA_CALL(ctx, read_boxes)(set, &sample, 0, &batch);
  box_frame frame;
  for (int axis = 0; axis < set->dimensions; axis++) {
    double sorted[FRAME_SAMPLE];
    int finite = 0;
    for (int i = 0; i < count; i++)
      if (isfinite(batch.lower[axis][i]))
        sorted[finite++] = batch.lower[axis][i];
    qsort(sorted, (size_t)finite, sizeof *sorted, compare_doubles);
    const double spread = finite ? sorted[3 * finite / 4] - sorted[finite / 4] : 0;
    frame.origin[axis] = finite ? sorted[finite / 2] : 0;
    frame.scale[axis] = spread > 1e-300 && spread < 1e300 ? ldexp(1, -ilogb(spread)) : 1;
  }
  return frame;
}

static uint32_t ordered_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits ^ ((uint32_t)((int32_t)bits >> 31) | 1U << 31);
}

static void sort_floats(float *values, int count) {
  float spare[2 * LARGEST_SAMPLE];
  for (int shift = 0; shift < 32; shift += 8) {
    const float *from = shift % 16 ? spare : values;
    float *to = shift % 16 ? values : spare;
    uint16_t start[257] = {0};
    for (int i = 0; i < count; i++)
      start[(ordered_bits(from[i]) >> shift & 255) + 1]++;
    for (int digit = 1, sum = 0; digit < 256; digit++)
      start[digit] = (uint16_t)(sum += start[digit]);
    for (int i = 0; i < count; i++)
      to[start[ordered_bits(from[i]) >> shift & 255]++] = from[i];
  }
}

/* One side's sample along one axis. Lower and upper bounds are sorted separately. */
typedef struct intervals {
  int count;
  double share; /* of the problem's boxes that are on this side */
  float *lower, *upper;
} intervals;

/* In a problem with one side, both are the same. */
typedef struct axis_sample {
  intervals side[2];
  int start_count;
  float *starts;  /* the lower bounds of both */
  double overlap; /* the share of the pairs that overlap along this axis */
} axis_sample;

static int count_below(const float *sorted, int count, float value) {
  int low = 0;
  for (; count > 1; count -= count / 2)
    low += sorted[low + count / 2 - 1] < value ? count / 2 : 0;
  return low + (sorted[low] < value);
}

static double pairs_before(const intervals *earlier, const intervals *later) {
  int64_t pairs = 0;
  for (int i = 0, ended = 0; i < later->count; i++) {
    while (ended < earlier->count && earlier->upper[ended] < later->lower[i])
      ended++;
    pairs += ended;
  }
  return (double)pairs;
}

static axis_sample sample_axis(const box_problem *problem, const box_problem *sample,
                               const box_copy *copy, int axis, float *memory) {
  axis_sample along = {.start_count = (int)box_count(sample), .starts = memory};
  float *next = memory + (sample->sides == 2 ? along.start_count : 0);
  for (int s = 0; s < (sample->sides == 2 ? 2 : 1); s++) {
    const int count = sample->side[s].count;
    const intervals own = along.side[s] = along.side[1] =
        (intervals){count, problem->side[s].count / (double)box_count(problem), next, next + count};
    next += 2 * (int64_t)count;
    for (int i = 0; i < count; i++) {
      const box_record *box = record_at(copy, sample->side[s].entries[i].box);
      own.lower[i] = along.starts[s * sample->side[0].count + i] = box->bounds[axis][0];
      own.upper[i] = box->bounds[axis][1];
    }
    sort_floats(own.lower, count);
    sort_floats(own.upper, count);
  }
  double apart = pairs_before(&along.side[0], &along.side[1]);
  if (sample->sides == 2) {
    sort_floats(along.starts, along.start_count);
    apart += pairs_before(&along.side[1], &along.side[0]);
  } else {
    along.side[0].share = along.side[1].share = 0.5;
  }
  along.overlap = 1 - apart / possible_pairs(sample);
  return along;
}

/* The share of one side that enters the slab between two cuts. */
static double share_between(const intervals *side, float from, float to) {
  return (double)(count_below(side->lower, side->count, to) -
                  count_below(side->upper, side->count, from)) /
         side->count;
}

static double pairs_left(const axis_sample *along, const float *cuts, int slabs) {
  double left = 0;
  for (int slab = 0; slab < slabs; slab++) {
    const float from = slab ? cuts[slab - 1] : -INFINITY;
    left += share_between(&along->side[0], from, cuts[slab]) *
            share_between(&along->side[1], from, cuts[slab]);
  }
  return left;
}

/* The mean share of the boxes that a cut passes through. */
static double share_cut(const axis_sample *along) {
  const int probes = (int)min64(along->start_count / 4 + 1, 128);
  double sum = 0;
  for (int probe = 0; probe < probes; probe++) {
    const float cut = along->starts[along->start_count * (2 * probe + 1) / (2 * probes)];
    for (int s = 0; s < 2; s++)
      sum += along->side[s].share * share_between(&along->side[s], cut, cut);
  }
  return sum / probes;
}

/* Into slabs with equally many boxes, as many as are wanted and copy few. */
static bool plan_slabs(const axis_sample *along, int axis, double wanted, box_plan *plan) {
  const double affordable = 1 + copies_per_box / greater(share_cut(along), 1e-9);
  const int slabs = (int)lesser(lesser(greater(wanted, 4), affordable),
                                lesser(along->start_count / 4.0, MAXIMUM_SLABS));
  int cuts = 0;
  for (int slab = 1, at = 0; slab < slabs; slab++) {
    at = (int)max64(at, along->start_count * slab / slabs);
    while (at < along->start_count &&
           along->starts[at] <= (cuts ? plan->cuts[cuts - 1] : along->starts[0]))
      at++;
    if (at < along->start_count)
      plan->cuts[cuts++] = along->starts[at];
  }
  plan->cuts[cuts] = INFINITY;
  plan->axis = axis;
  plan->groups = cuts + 1;
  return pairs_left(along, plan->cuts, plan->groups) <= good_cut;
}

static double plan_one_cut(const axis_sample *axes, int dimensions, box_plan *plan) {
  enum { TRIALS = 16 };
  double least = 1;
  plan->groups = 2;
  plan->cuts[1] = INFINITY;
  for (int axis = 0; axis < dimensions; axis++)
    for (int trial = 1; trial < TRIALS; trial++) {
      const float cuts[2] = {axes[axis].starts[axes[axis].start_count * trial / TRIALS], INFINITY};
      const double left = pairs_left(&axes[axis], cuts, 2);
      if (left < least) {
        least = left;
        plan->axis = axis;
        plan->cuts[0] = cuts[0];
      }
    }
  return least;
}

/* How evenly a length parts some side; 0 unless the short boxes are far shorter than it. */
static double evenness_of(const box_problem *sample, const box_copy *copy, int axis, float limit) {
  double evenness = 0;
  for (int s = 0; s < sample->sides; s++) {
    const int count = sample->side[s].count;
    double short_boxes = 0, total = 0;
    for (int i = 0; i < count; i++) {
      const float *ends = record_at(copy, sample->side[s].entries[i].box)->bounds[axis];
      const float length = ends[1] - ends[0];
      short_boxes += length <= limit;
      total += length <= limit ? length : 0;
    }
    if (total <= short_boxes * limit / 4)
      evenness = greater(evenness, lesser(short_boxes, count - short_boxes) / count);
  }
  return evenness;
}

static bool plan_lengths(const axis_sample *axes, const box_problem *sample, const box_copy *copy,
                         box_plan *plan) {
  double best = 0.05;
  bool found = false;
  for (int axis = 0; axis < copy->dimensions; axis++) {
    const axis_sample *along = &axes[axis];
    const int last = along->start_count - 1, trimmed = last / 16;
    const float limit = along->starts[last - trimmed] / 8 - along->starts[trimmed] / 8;
    const double evenness = evenness_of(sample, copy, axis, limit);
    if (evenness > best) {
      best = evenness;
      found = true;
      plan->axis = axis;
      plan->groups = 2;
      plan->longest_short = limit;
    }
  }
  return found;
}

static division choose_division(const box_problem *problem, const box_problem *sample,
                                const box_copy *copy, const axis_sample *axes, const int *order,
                                int most_slabs, box_plan *plan) {
  const double boxes = (double)box_count(problem),
               tests = possible_pairs(problem) * axes[order[0]].overlap / boxes;
  const double wanted = lesser(greater(tests / tests_per_box, 2 * boxes / LEAF_BOXES), most_slabs);
  /* The sweep uses the best axis without copies, so cuts across it spare no tests. */
  for (int i = tests > 2 * tests_per_box; i <= copy->dimensions; i++) {
    const int axis = order[i % copy->dimensions];
    if (plan_slabs(&axes[axis], axis, wanted, plan))
      return BY_PLACE;
  }
  if (plan_lengths(axes, sample, copy, plan))
    return BY_LENGTH;
  return plan_one_cut(axes, copy->dimensions, plan) <= poor_cut ? BY_PLACE : NO_DIVISION;
}

bool plan_division(context *ctx, const box_problem *problem, const box_problem *sample,
                   const box_copy *copy, int most_slabs, list *scratch, box_plan *plan) {
  *plan = (box_plan){.division = NO_DIVISION};
  if (possible_pairs(sample) < 1)
    return true;
  const int64_t floats = 3 * box_count(sample);
  float *memory = reuse(ctx, scratch, floats * copy->dimensions, sizeof *memory);
  if (!memory)
    return false;
  axis_sample axes[MAXIMUM_AXES];
  int order[MAXIMUM_AXES];
  int axis = 0;
  do {
    const axis_sample along = axes[axis] =
        sample_axis(problem, sample, copy, axis, memory + axis * floats);
    const float low = along.starts[along.start_count / 4],
                high = along.starts[3 * along.start_count / 4];
    plan->blurred |= high - low < fabsf(high) * 0x1p-14F;
    int at = axis;
    for (; at > 0 && axes[order[at - 1]].overlap > along.overlap; at--)
      order[at] = order[at - 1];
    order[at] = axis;
  } while (++axis < copy->dimensions);
  plan->sweep_axis = order[0];
  plan->division = choose_division(problem, sample, copy, axes, order, most_slabs, plan);
  return true;
}
