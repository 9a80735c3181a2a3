#include "Parallel/Ranks/partition.h"

#include <float.h>

enum { SAMPLES_PER_RANK = 256, FEWEST_SAMPLES = 4096 };

/* Beyond these, moving the boxes costs less than it saves. */
static const double most_imbalance = 1.3, most_visiting = 0.25;

typedef struct wide_box {
  double lower[MAXIMUM_AXES], upper[MAXIMUM_AXES];
} wide_box;

static wide_box empty_box(void) {
  wide_box box;
  for (int axis = 0; axis < MAXIMUM_AXES; axis++)
    box.upper[axis] = -(box.lower[axis] = INFINITY);
  return box;
}

static bool boxes_meet(const wide_box *a, const wide_box *b, int dimensions) {
  bool meet = true;
  for (int axis = 0; axis < dimensions; axis++)
    meet &= a->lower[axis] <= b->upper[axis] && b->lower[axis] <= a->upper[axis];
  return meet;
}

static int read_from(const context *ctx, const box_reader *set, int64_t first, box_batch *batch) {
  const int count = (int)min64(BOX_BATCH, set->count - first);
  set->read(ctx, set->self, (int32_t)first, count, batch);
  return count;
}

static void include_batch(const box_batch *batch, int count, int dimensions, wide_box *box) {
  for (int axis = 0; axis < dimensions; axis++) {
    double lower = box->lower[axis], upper = box->upper[axis];
#pragma omp simd reduction(min : lower) reduction(max : upper)
    for (int i = 0; i < count; i++) {
      lower = lesser(lower, batch->lower[axis][i]);
      upper = greater(upper, batch->upper[axis][i]);
    }
    box->lower[axis] = lower;
    box->upper[axis] = upper;
  }
}

/* Finite, also for a box that is not. */
static double middle_of(double lower, double upper) {
  return greater(lower, -DBL_MAX) / 2 + lesser(upper, DBL_MAX) / 2;
}

typedef struct sampled_box {
  double key; /* to sort by */
  wide_box box;
} sampled_box;

static bool take_sample(context *ctx, const box_reader *set, int64_t total, list *sample,
                        wide_box *hull) {
  const double wanted = greater(FEWEST_SAMPLES, (double)SAMPLES_PER_RANK * rank_count(ctx));
  const int64_t count = (int64_t)lesser(set->count, ceil(wanted * set->count / (double)total));
  *hull = empty_box();
  for (int64_t i = 0; i < count; i++) {
    box_batch batch;
    const int64_t first = i * set->count / count, span = (i + 1) * set->count / count - first;
    const int32_t box = (int32_t)(first + (int64_t)((uint64_t)i * 2654435761U % (uint64_t)span));
    set->read(ctx, set->self, box, 1, &batch);
    sampled_box *added =
        batch.lower[0][0] <= batch.upper[0][0] ? APPEND(ctx, sample, sampled_box, 1) : NULL;
    if (!added)
      continue;
    *added = (sampled_box){0, empty_box()};
    include_batch(&batch, 1, set->dimensions, &added->box);
    include_batch(&batch, 1, set->dimensions, hull);
  }
  return !failed(ctx);
}

static bool lie_well(context *ctx, const box_reader *set, int64_t total, const list *sample,
                     const wide_box *hull) {
  list hulls;
  if (!gather_items(ctx, hull, 1, sizeof *hull, &hulls))
    return false;
  double sums[2] = {0, (double)sample->count};
  for (int rank = 0; rank < rank_count(ctx); rank++)
    for (int64_t i = 0; rank != own_rank(ctx) && i < sample->count; i++)
      sums[0] += boxes_meet(&((const sampled_box *)sample->items)[i].box,
                            (const wide_box *)hulls.items + rank, set->dimensions);
  release(ctx, hulls.items);
  return reduce_over_ranks(ctx, sums, 2, ARETE_SUM) &&
         on_every_rank(ctx, sums[0] <= most_visiting * sums[1] &&
                                set->count <= most_imbalance * (double)total / rank_count(ctx));
}

/* cuts[r] parts the ranks below r from the others of its range. */
typedef struct cut {
  int axis;
  double plane;
} cut;

static int widest_axis(const sampled_box *sample, int64_t count, int dimensions) {
  int best = 0;
  double widest = -1;
  for (int axis = 0; axis < dimensions; axis++) {
    double lowest = INFINITY, highest = -INFINITY, extent = DBL_MIN;
    for (const sampled_box *at = sample; at < sample + count; at++) {
      const double middle = middle_of(at->box.lower[axis], at->box.upper[axis]);
      lowest = lesser(lowest, middle);
      highest = greater(highest, middle);
      extent += (at->box.upper[axis] - at->box.lower[axis]) / (double)count;
    }
    /* In box lengths, since the axes of a table need not share a unit. */
    const double width = (highest - lowest) / greater(extent, 1e-9 * (highest - lowest));
    best = width > widest ? axis : best;
    widest = width > widest ? width : widest;
  }
  return best;
}

static void bisect(sampled_box *sample, int64_t count, int dimensions, int first, int ranks,
                   cut *cuts) {
  if (ranks < 2)
    return;
  const int axis = widest_axis(sample, count, dimensions), below = ranks / 2;
  for (sampled_box *at = sample; at < sample + count; at++)
    at->key = middle_of(at->box.lower[axis], at->box.upper[axis]);
  qsort(sample, (size_t)count, sizeof *sample, compare_doubles);
  const int64_t middle = count * below / ranks;
  cuts[first + below] = (cut){axis, count > 0 ? sample[middle].key : 0};
  bisect(sample, middle, dimensions, first, below, cuts);
  bisect(sample + middle, count - middle, dimensions, first + below, ranks - below, cuts);
}

static int rank_of_box(const cut *cuts, int ranks, const box_batch *batch, int i) {
  int first = 0;
  while (ranks > 1) {
    const cut at = cuts[first + ranks / 2];
    const bool above = middle_of(batch->lower[at.axis][i], batch->upper[at.axis][i]) >= at.plane;
    first += above ? ranks / 2 : 0;
    ranks = above ? ranks - ranks / 2 : ranks / 2;
  }
  return batch->lower[0][i] <= batch->upper[0][i] ? first : -1;
}

int32_t *partition_boxes(context *ctx, box_reader boxes) {
  const box_reader *set = &boxes;
  const int64_t total = max64(total_count(ctx, set->count), 1);
  list sample = {0};
  wide_box hull;
  if (!take_sample(ctx, set, total, &sample, &hull) || lie_well(ctx, set, total, &sample, &hull) ||
      !pool_items(ctx, &sample, sizeof(sampled_box)))
    return NULL;
  cut *cuts = NEW(ctx, cut, rank_count(ctx));
  int32_t *owner = NEW(ctx, int32_t, set->count);
  if (!cuts || !owner)
    return NULL;
  bisect(sample.items, sample.count, set->dimensions, 0, rank_count(ctx), cuts);
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < set->count; first += BOX_BATCH) {
    box_batch batch;
    for (int i = 0, count = read_from(ctx, set, first, &batch); i < count; i++)
      owner[first + i] = rank_of_box(cuts, rank_count(ctx), &batch, i);
  }
  RELEASE(ctx, cuts, sample.items);
  return owner;
}

static wide_box hull_of(context *ctx, const box_reader *set) {
  wide_box hull = empty_box();
  box_batch batch;
  for (int64_t first = 0; first < set->count; first += BOX_BATCH)
    include_batch(&batch, read_from(ctx, set, first, &batch), set->dimensions, &hull);
  return hull;
}

/* A bit for each of the batch's boxes that may meet the other hull. Only its sides that cut into
 * this rank's are tried. */
static uint64_t reaching(const box_batch *batch, int count, int dimensions, const wide_box *own,
                         const wide_box *other) {
  uint64_t bits = ~UINT64_C(0) >> (BOX_BATCH - count);
  for (int side = 0; side < 2 * dimensions && bits; side++) {
    const int axis = side / 2;
    const double sign = side % 2 ? -1 : 1, limit = (side % 2 ? other->lower : other->upper)[axis],
                 *values = (side % 2 ? batch->upper : batch->lower)[axis];
    if (sign * limit >= sign * (side % 2 ? own->lower : own->upper)[axis])
      continue;
    for (uint64_t left = bits; left; left &= left - 1)
      bits ^= (left & -left) * (sign * values[__builtin_ctzll(left)] > sign * limit);
  }
  return bits;
}

/* A little generous, for the rounding of the moves. */
static bool meets_around(double lower, double upper, const wide_box *other, int axis,
                         double period) {
  const double margin = period > 0 ? 1e-14 * (fabs(lower) + fabs(upper) + period) : 0;
  bool meets = false;
  for (int lap = -1; lap <= 1; lap++)
    meets |= (lower + lap * period - margin <= other->upper[axis]) &
             (upper + lap * period + margin >= other->lower[axis]);
  return meets;
}

static bool hulls_meet(const box_reader *set, const wide_box *a, const wide_box *b) {
  bool meet = true;
  for (int axis = 0; axis < set->dimensions; axis++)
    meet &=
        meets_around(a->lower[axis], a->upper[axis], b, axis, set->period ? set->period[axis] : 0);
  return meet;
}

static uint64_t reaching_around(const box_batch *batch, int count, const box_reader *set,
                                const wide_box *other) {
  uint64_t bits = 0;
  for (int i = 0; i < count; i++) {
    bool meets = true;
    for (int axis = 0; meets && axis < set->dimensions; axis++)
      meets = meets_around(batch->lower[axis][i], batch->upper[axis][i], other, axis,
                           set->period[axis]);
    bits |= (uint64_t)meets << i;
  }
  return bits;
}

static void post_boxes(context *ctx, const box_reader *set, const box_batch *batch, int64_t first,
                       uint64_t bits, int rank, outbox sides[2]) {
  for (; bits; bits &= bits - 1) {
    const int i = __builtin_ctzll(bits);
    if (batch->lower[0][i] <= batch->upper[0][i])
      POST(ctx, &sides[first + i >= set->first_other], rank, int32_t, (int32_t)(first + i));
  }
}

bool list_ghosts(context *ctx, box_reader boxes, outbox visits[2], outbox hosts[2]) {
  const box_reader *set = &boxes;
  const wide_box own = hull_of(ctx, set);
  list all;
  int *near = NEW(ctx, int, rank_count(ctx)), near_count = 0;
  if (!near || !gather_items(ctx, &own, 1, sizeof own, &all))
    return false;
  const wide_box *hulls = all.items;
  for (int rank = 0; rank < rank_count(ctx); rank++)
    if (rank != own_rank(ctx) && hulls_meet(set, &own, &hulls[rank]))
      near[near_count++] = rank;
  for (int64_t first = 0; near_count > 0 && first < set->count; first += BOX_BATCH) {
    box_batch batch;
    const int count = read_from(ctx, set, first, &batch);
    uint64_t hosting = 0;
    for (const int *rank = near; rank < near + near_count; rank++) {
      const uint64_t bits = set->period
                                ? reaching_around(&batch, count, set, &hulls[*rank])
                                : reaching(&batch, count, set->dimensions, &own, &hulls[*rank]);
      if (*rank > own_rank(ctx))
        post_boxes(ctx, set, &batch, first, bits, *rank, visits);
      else
        hosting |= bits;
    }
    post_boxes(ctx, set, &batch, first, hosting, own_rank(ctx), hosts);
  }
  RELEASE(ctx, near, all.items);
  return !failed(ctx);
}
