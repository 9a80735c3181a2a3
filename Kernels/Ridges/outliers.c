/* A fill value or a hot sample would set the thresholds, and leave the rest of the image a few bits
 * of the smoothed floats. Both become holes. Ordinary images are cleared by the ranges of their
 * blocks, and by a look at a few samples. */
#include "Parallel/Ranks/team.h"
#include "Ridges/scale_space.h"
#include "Skeleton/shared_values.h"

#include <stdlib.h>

/* A sample is hot if it lies beyond the others by so many times their span. */
static const double hot_spans = 4;

typedef struct screening {
  scale_space *space;
  int64_t count, blocks;
  sample_range *of_block;
} screening;

static int64_t read_block(const screening *self, int64_t block, double *values) {
  const int64_t count = min64(SAMPLE_BLOCK, self->count - block * SAMPLE_BLOCK);
  read_samples(self->space->input, block * SAMPLE_BLOCK, count, values);
  return count;
}

static double end_of(sample_range range, int side) { return side ? range.highest : range.lowest; }

/* Marks the samples outside a range, and finds the ranges anew. */
static bool keep_within(context *ctx, const screening *self, sample_range kept, uint8_t mark) {
  scale_space *space = self->space;
  uint8_t *before = space->left_out;
  uint8_t *marks = NEW(ctx, uint8_t, self->count);
  if (!marks)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < self->blocks; block++) {
    double values[SAMPLE_BLOCK];
    const int64_t count = read_block(self, block, values), first = block * SAMPLE_BLOCK;
    for (int64_t i = 0; i < count; i++)
      marks[first + i] = before && before[first + i]                           ? before[first + i]
                         : !isfinite(values[i])                                ? MISSING
                         : values[i] < kept.lowest || values[i] > kept.highest ? mark
                                                                               : 0;
  }
  release(ctx, before);
  space->left_out = marks;
  leave_samples_out(space);
  space->range = find_range(ctx, space->input, self->of_block);
  return !failed(ctx);
}

/* ---- Fill values ---- */

/* Of the samples that have another value; unless `exact`, only in the blocks that lack it. */
static sample_range range_without(context *ctx, const screening *self, double value, bool exact) {
  double most[2] = {-INFINITY, -INFINITY};
#pragma omp parallel for schedule(guided) num_threads(team_size(ctx)) reduction(max : most)
  for (int64_t block = 0; block < self->blocks; block++) {
    sample_range own = self->of_block[block];
    if (own.lowest == value || own.highest == value) {
      double values[SAMPLE_BLOCK];
      const int64_t count = exact && own.lowest < own.highest ? read_block(self, block, values) : 0;
      for (int64_t i = 0; i < count; i++)
        values[i] = values[i] == value ? NAN : values[i];
      own = (sample_range){INFINITY, -INFINITY, false};
      ISA_CALL(ctx, widen_range)(values, count, &own);
    }
    most[0] = greater(most[0], -own.lowest);
    most[1] = greater(most[1], own.highest);
  }
  reduce_over_ranks(ctx, most, 2, ARETE_MAXIMUM);
  return (sample_range){-most[0], most[1], false};
}

static bool lies_apart(double value, sample_range rest) {
  return !(greater(rest.lowest - value, value - rest.highest) <= rest.highest - rest.lowest);
}

/* Such as -999, 9999 and -999.9, the least of a short, and 1e20. */
static bool is_customary(double value) {
  const double size = fabs(value), power = pow(10, round(log10(size)));
  return size >= 1e9 || value == INT16_MIN || value == -INT16_MAX ||
         (size < power && size >= power - 1);
}

static bool fills_a_corner(context *ctx, const scale_space *space, double value) {
  const int64_t *size = space->whole.grid.size;
  bool does = false;
  for (int k = 0; k < 8; k++) {
    const int64_t x = (k & 1) * (size[0] - 1), y = (k >> 1 & 1) * (size[1] - 1),
                  z = (k >> 2) * (size[2] - 1);
    does |= extent_has(&space->own, x, y, z) &&
            read_sample(space->input, place_in(&space->present, x, y, z)) == value;
  }
  return on_any_rank(ctx, does);
}

/* The background of a masked scan and a painted structure lie apart from the rest too, and are
 * data. So a value must also be customary, or far out and unlikely to be a ridge. */
static bool leave_out_fill(context *ctx, const screening *self, int side) {
  const scale_space *space = self->space;
  const double value = end_of(space->range, side);
  if (!(fabs(value) >= 999 && isfinite(value)) ||
      !lies_apart(value, range_without(ctx, self, value, false)))
    return !failed(ctx);
  const sample_range rest = range_without(ctx, self, value, true);
  const double size = greater(fabs(rest.lowest), fabs(rest.highest));
  const bool is_fill =
      rest.lowest < rest.highest && lies_apart(value, rest) && fabs(value) > 2 * size &&
      (is_customary(value) ||
       (fabs(value) > 20 * size && (side == space->valleys || fills_a_corner(ctx, space, value))));
  return is_fill ? keep_within(ctx, self, rest, MISSING) : !failed(ctx);
}

/* ---- Hot samples ---- */

/* The most that the sample and two of its neighbours reach, as those of the thinnest line do. All
 * values are taken times the sign. Only the rank's own samples count. */
static double supported_value(const scale_space *space, int64_t sample, double sign, double value) {
  const int64_t *size = space->frame.grid.size, *lower = space->present.lower, x = sample % size[0],
                y = sample / size[0] % size[1], z = sample / size[0] / size[1];
  if (!extent_has(&space->own, lower[0] + x, lower[1] + y, lower[2] + z))
    return -INFINITY;
  const int64_t first = max64(x - 1, 0), count = min64(x + 2, size[0]) - first;
  double best = -INFINITY, second = -INFINITY;
  for (int64_t k = max64(z - 1, 0); k < min64(z + 2, size[2]); k++)
    for (int64_t j = max64(y - 1, 0); j < min64(y + 2, size[1]); j++) {
      const int64_t start = first + size[0] * (j + size[1] * k);
      double row[3];
      read_samples(space->input, start, count, row);
      for (int64_t i = 0; i < count; i++)
        if (start + i != sample && isfinite(row[i])) {
          second = greater(second, lesser(best, sign * row[i]));
          best = greater(best, sign * row[i]);
        }
    }
  return lesser(value, second);
}

/* The most that is reached three samples away, which lies outside the splash of a cosmic ray. */
static double value_farther_out(const scale_space *space, int64_t sample, double sign) {
  enum { REACH = 3 };
  const int64_t *size = space->frame.grid.size, x = sample % size[0],
                y = sample / size[0] % size[1], z = sample / size[0] / size[1],
                first = max64(x - REACH, 0), count = min64(x + REACH + 1, size[0]) - first;
  double best = -INFINITY;
  for (int64_t k = max64(z - REACH, 0); k < min64(z + REACH + 1, size[2]); k++)
    for (int64_t j = max64(y - REACH, 0); j < min64(y + REACH + 1, size[1]); j++) {
      double row[2 * REACH + 1];
      read_samples(space->input, first + size[0] * (j + size[1] * k), count, row);
      for (int64_t i = 0; i < count; i++)
        if (max64(llabs(first + i - x), max64(llabs(j - y), llabs(k - z))) == REACH &&
            isfinite(row[i]))
          best = greater(best, sign * row[i]);
    }
  return best;
}

/* `most` holds the negated lowest and the highest supported value so far. */
static void widen_supported(const screening *self, int64_t block, double most[2]) {
  if (!(-self->of_block[block].lowest > most[0] || self->of_block[block].highest > most[1]))
    return;
  double values[SAMPLE_BLOCK];
  const int64_t count = read_block(self, block, values);
  for (int side = 0; side < 2; side++)
    for (int64_t i = 0; i < count; i++) {
      const double sign = side ? 1 : -1, value = sign * values[i];
      if (!(value > most[side] && isfinite(value)))
        continue;
      const int64_t sample = block * SAMPLE_BLOCK + i;
      const double near = supported_value(self->space, sample, sign, value);
      if (near > most[side])
        most[side] =
            greater(most[side], lesser(near, value_farther_out(self->space, sample, sign)));
    }
}

static bool leave_out_hot(context *ctx, const screening *self) {
  const sample_range all = self->space->range;
  /* Once the supported values span this, no sample can be hot, and the search ends. */
  const double enough = (all.highest - all.lowest) / (1 + hot_spans);
  double most[2] = {-INFINITY, -INFINITY};
  bool cleared = false;
  if (!(enough > 0))
    return true;
#pragma omp parallel for schedule(dynamic, 64) num_threads(team_size(ctx)) reduction(max : most)
  for (int64_t block = 0; block < self->blocks; block++) {
    if (LOAD(cleared))
      continue;
    widen_supported(self, block, most);
    if (most[0] + most[1] >= enough)
      raise_flag(&cleared);
  }
  if (!reduce_over_ranks(ctx, most, 2, ARETE_MAXIMUM))
    return false;
  const double span = most[0] + most[1];
  const sample_range kept = {-most[0] - hot_spans * span, most[1] + hot_spans * span, false};
  return !(span > 0 && span < enough && (all.lowest < kept.lowest || all.highest > kept.highest)) ||
         keep_within(ctx, self, kept, HOT);
}

void leave_samples_out(scale_space *space) {
  if (!space->left_out)
    return;
  space->screened = *space->input;
  space->screened.image.hidden = space->left_out;
  space->input = &space->screened;
}

bool screen_samples(context *ctx, scale_space *space) {
  screening self = {.space = space, .count = sample_count(&space->input->image.grid)};
  self.blocks = divide_up(self.count, SAMPLE_BLOCK);
  if (!(self.of_block = NEW(ctx, sample_range, self.blocks)))
    return false;
  space->range = find_range(ctx, space->input, self.of_block);
  /* A hot sample must not pass for a fill value, and may be dwarfed by one. */
  bool sound = leave_out_hot(ctx, &self);
  for (int side = 0; sound && side < 2; side++) {
    const double end = end_of(space->range, side);
    sound = leave_out_fill(ctx, &self, side) &&
            (end_of(space->range, side) == end || leave_out_hot(ctx, &self));
  }
  release(ctx, self.of_block);
  return sound;
}
