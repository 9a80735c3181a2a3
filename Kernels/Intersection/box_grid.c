#include "Intersection/box_grid.h"
#include "Core/grouping.h"

#include <stdlib.h>

enum { SAMPLES = 4096, MAXIMUM_CELLS = 4096, BOXES_PER_ROW = 128 };

/* Narrower cells copy more boxes into their neighbours; wider ones offer more candidates. */
static const double cell_width_in_boxes = 5;

typedef struct spread {
  double lowest, span;
  double in_boxes; /* the span in mean box extents */
} spread;

/* The outermost samples are left out, so that an outlier does not stretch the grid. */
static spread measure_spread(const bounds *sample, int count, int axis, double *scratch) {
  if (count == 0)
    return (spread){0};
  for (int i = 0; i < count; i++)
    scratch[i] = sample[i].lower.at[axis];
  qsort(scratch, (size_t)count, sizeof *scratch, compare_doubles);
  const int trimmed = count / 256;
  const double lowest = scratch[trimmed], span = scratch[count - 1 - trimmed] - lowest;
  if (!(span > 1e-300 && span < 1e300))
    return (spread){.lowest = isfinite(lowest) ? lowest : 0};
  double extents = 0;
  for (int i = 0; i < count; i++)
    extents += lesser(sample[i].upper.at[axis] - sample[i].lower.at[axis], span) / span;
  return (spread){lowest, span, count / greater(extents, 1e-9)};
}

static grid_axis divide_axis(int axis, spread along, double most_cells) {
  const double wanted = lesser(along.in_boxes / cell_width_in_boxes, most_cells);
  const int32_t cells = (int32_t)greater(lesser(wanted, MAXIMUM_CELLS), 1);
  return (grid_axis){axis, cells, along.lowest, along.span > 0 ? cells / along.span : 1};
}

/* A golden-ratio sequence, since a fixed stride would fall in step with a lattice. */
static int sample_boxes(const box_set *set, bounds *sample) {
  int count = 0;
  for (int64_t i = 0; i < min64(set->count, SAMPLES); i++) {
    const double fraction = fmod((double)i * 0.6180339887498949, 1);
    const int64_t index = set->count <= SAMPLES ? i : (int64_t)(fraction * (double)set->count);
    sample[count] = box_at(set, index);
    count += box_takes_part(set, index, sample[count]);
  }
  return count;
}

bool plan_box_grid(context *ctx, const box_set *set, box_grid *grid) {
  bounds *sample = NEW(ctx, bounds, SAMPLES);
  double *scratch = NEW(ctx, double, SAMPLES);
  if (!sample || !scratch)
    return false;
  const int count = sample_boxes(set, sample);
  spread spreads[3];
  int order[3] = {2, 1, 0};
  for (int axis = 0; axis < 3; axis++)
    spreads[axis] = measure_spread(sample, count, axis, scratch);
  for (int i = 0; i < 2; i++)
    for (int j = i + 1; j < 3; j++)
      if (spreads[order[j]].in_boxes > spreads[order[i]].in_boxes) {
        const int longer = order[j];
        order[j] = order[i];
        order[i] = longer;
      }
  const double rows = (double)set->count / BOXES_PER_ROW;
  grid->slabs = divide_axis(order[1], spreads[order[1]], sqrt(rows));
  grid->rows = divide_axis(order[2], spreads[order[2]], rows / grid->slabs.cells);
  grid->sweep = divide_axis(order[0], spreads[order[0]], 1);
  release(ctx, sample);
  release(ctx, scratch);
  return true;
}

/* Most boxes lie in one slab or two, at random, so that case takes no branch: a spare slot gets
 * what is left. */
static void deal_boxes(const slab_span *spans, int64_t first, int64_t end,
                       int64_t *restrict cursors, int32_t *members, int64_t spare) {
  for (int64_t box = first; box < end; box++) {
    const slab_span span = spans[box];
    if (span.first > span.last)
      continue;
    const int64_t at = cursors[span.first]++, more = span.last > span.first;
    __builtin_prefetch(members + min64(at + 32, spare), 1);
    members[at] = (int32_t)box;
    members[spare ^ ((spare ^ cursors[span.last]) & -more)] = (int32_t)box;
    cursors[span.last] += more;
    for (int32_t slab = span.first + 1; slab < span.last; slab++)
      members[cursors[slab]++] = (int32_t)box;
  }
}

bool fill_slabs(context *ctx, const box_set *set, const grid_axis *axis, slab_lists *slabs) {
  const int64_t parts = ctx->threads, stride = axis->cells + 16;
  int64_t *cursors = NEW_ZEROED(ctx, int64_t, parts * stride);
  slabs->start = NEW(ctx, int64_t, axis->cells + 1);
  slab_span *spans = NEW(ctx, slab_span, set->count);
  if (!cursors || !slabs->start || !spans)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t part = 0; part < parts; part++) {
    int64_t *own = cursors + part * stride;
    ISA_CALL(ctx, find_spans)
    (set, axis, set->count * part / parts, set->count * (part + 1) / parts, own, spans);
    for (int32_t slab = 1; slab < axis->cells; slab++)
      own[slab] += own[slab - 1];
  }
  int64_t total = 0;
  for (int32_t slab = 0; slab < axis->cells; slab++) {
    slabs->start[slab] = total;
    for (int64_t part = 0; part < parts; part++) {
      const int64_t own = cursors[part * stride + slab];
      cursors[part * stride + slab] = total;
      total += own;
    }
  }
  slabs->start[axis->cells] = total;
  int32_t *members = slabs->members = NEW(ctx, int32_t, total + 32 * parts);
  if (!members)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t part = 0; part < parts; part++)
    deal_boxes(spans, set->count * part / parts, set->count * (part + 1) / parts,
               cursors + part * stride, members, total + 32 * part + 16);
  RELEASE(ctx, cursors, spans);
  return true;
}
