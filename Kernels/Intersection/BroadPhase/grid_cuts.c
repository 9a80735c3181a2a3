#include "Intersection/BroadPhase/box_problem.h"

#include <float.h>

/* Keys have 32 bits, of which two are not the cell's. */
enum { MOST_CELLS = 1 << 28, MOST_CUTS = 1 << 20, BOXES_PER_CELL = 2 };

/* Of a cell over the length that nine boxes in ten stay below. */
static const double least_width = 2;

/* The sorted lower bounds of a sample along one axis. */
typedef struct axis_ranks {
  int count;
  double width, lower[2 * LARGEST_SAMPLE];
} axis_ranks;

static void sample_axis(const context *ctx, const box_set *set, const box_problem *sample, int axis,
                        axis_ranks *ranks) {
  double lengths[2 * LARGEST_SAMPLE];
  box_batch batch;
  ranks->count = 0;
  for (int s = 0; s < sample->sides; s++)
    for (int64_t start = 0; start < sample->side[s].count; start += BOX_BATCH)
      for (int i = 0, count = ISA_CALL(ctx, read_boxes)(set, &sample->side[s], start, &batch);
           i < count; i++)
        if (fabs(batch.lower[axis][i]) < 1e300) {
          lengths[ranks->count] = batch.upper[axis][i] - batch.lower[axis][i];
          ranks->lower[ranks->count++] = batch.lower[axis][i];
        }
  qsort(lengths, (size_t)ranks->count, sizeof *lengths, compare_doubles);
  qsort(ranks->lower, (size_t)ranks->count, sizeof *lengths, compare_doubles);
  ranks->width = ranks->count > 0 ? least_width * lengths[9 * ranks->count / 10] : 0;
}

/* For at most so many cells. `cuts` may be NULL. */
static int32_t place_cuts(const axis_ranks *ranks, int64_t cells, double *cuts) {
  int32_t count = 0;
  double last = ranks->count > 0 ? ranks->lower[0] : 0;
  for (int64_t k = 1; ranks->count > 1 && k < cells; k++) {
    const double rank = (ranks->count - 1.0) * (double)k / (double)cells,
                 *below = ranks->lower + (int)rank,
                 cut = below[0] + (rank - (int)rank) * (below[1] - below[0]);
    if (!(cut > last && cut - last >= ranks->width))
      continue;
    if (cuts)
      cuts[count] = cut;
    last = cut;
    count++;
  }
  return count;
}

/* Enough to find all the room that the boxes' width leaves. */
static int64_t places_to_try(const axis_ranks *ranks, int64_t most) {
  double room = 1;
  for (int i = 1; i < ranks->count; i++)
    room += lesser((ranks->lower[i] - ranks->lower[i - 1]) / (ranks->width + DBL_MIN),
                   (double)most / ranks->count);
  return (int64_t)lesser(16 * room, (double)most);
}

double *plan_grid_cuts(context *ctx, const box_set *set, const box_problem *problem,
                       int32_t start[MAXIMUM_AXES + 1]) {
  entry entries[2 * LARGEST_SAMPLE];
  const box_problem sample = pick_sample(problem, entries);
  axis_ranks *ranks = NEW(ctx, axis_ranks, set->dimensions);
  if (!ranks)
    return NULL;
  double wanted = lesser((double)box_count(problem) / BOXES_PER_CELL + 1, MOST_CELLS);
  const int64_t finest = (int64_t)lesser(wanted, MOST_CUTS);
  int64_t tried[MAXIMUM_AXES], room[MAXIMUM_AXES], cells[MAXIMUM_AXES] = {0};
  for (int axis = 0; axis < set->dimensions; axis++) {
    sample_axis(ctx, set, &sample, axis, &ranks[axis]);
    tried[axis] = places_to_try(&ranks[axis], finest);
    room[axis] = 1 + place_cuts(&ranks[axis], tried[axis], NULL);
  }
  /* An axis with little room takes all of it, and leaves the rest to the others. */
  int64_t total = 0;
  for (int left = set->dimensions; left > 0; left--) {
    int axis = -1;
    for (int other = 0; other < set->dimensions; other++)
      axis = !cells[other] && (axis < 0 || room[other] < room[axis]) ? other : axis;
    const int64_t share = (int64_t)greater(pow(wanted, 1.0 / left), 1),
                  taken = min64(room[axis], share);
    cells[axis] = room[axis] <= share ? tried[axis] : share;
    wanted /= (double)taken;
    total += taken;
  }
  double *cuts = NEW(ctx, double, total);
  start[0] = 0;
  for (int axis = 0; cuts && axis < set->dimensions; axis++)
    start[axis + 1] = start[axis] + place_cuts(&ranks[axis], cells[axis], cuts + start[axis]);
  release(ctx, ranks);
  return cuts;
}
