#include "Image/histogram.h"
#include "Core/extents.h"
#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"

enum { RUN = 512, MOST_PROBED = 1 << 17 };

enum { LEAST_TALLIED = INT16_MIN, TALLIED = UINT16_MAX + 1 - LEAST_TALLIED };

/* Up to RUN samples of a row. */
typedef struct run {
  int64_t at[3], count;
} run;

typedef struct reader {
  const arete_image *image;
  arete_subdomain subdomain;
  double lowest, highest;
  list earlier; /* the parts that lower ranks own, which may overlap this one */
  int64_t runs_a_row, rows_a_slice, run_count;
  int64_t *tally; /* optional: how often each whole number from LEAST_TALLIED on occurs */
} reader;

static run run_at(const reader *self, int64_t index) {
  const arete_extent *own = &self->subdomain.own;
  const int64_t row = index / self->runs_a_row, x = own->lower[0] + index % self->runs_a_row * RUN;
  return (run){
      {x, own->lower[1] + row % self->rows_a_slice, own->lower[2] + row / self->rows_a_slice},
      min64(RUN, own->upper[0] - x)};
}

/* NaN where a sample is hidden, or lies outside the image. */
static void read_run(const reader *self, run wanted, double *values) {
  const arete_extent *present = &self->subdomain.present;
  const int64_t first = max64(wanted.at[0], present->lower[0]),
                end = min64(wanted.at[0] + wanted.count, present->upper[0]);
  const bool exists = first < end && extent_has(present, first, wanted.at[1], wanted.at[2]);
  for (int64_t i = 0; (!exists || end - first < wanted.count) && i < wanted.count; i++)
    values[i] = NAN;
  if (!exists)
    return;
  const int64_t sample = place_in(present, first, wanted.at[1], wanted.at[2]);
  values += first - wanted.at[0];
  read_values(&self->image->values, sample, end - first, values);
  for (int64_t i = 0; self->image->hidden && i < end - first; i++)
    values[i] = self->image->hidden[sample + i] ? NAN : values[i];
}

static void read_own_run(const reader *self, run wanted, double *values) {
  read_run(self, wanted, values);
  const arete_extent *parts = self->earlier.items;
  for (int64_t part = 0; part < self->earlier.count; part++)
    for (int64_t x = max64(wanted.at[0], parts[part].lower[0]);
         x < wanted.at[0] + wanted.count && extent_has(&parts[part], x, wanted.at[1], wanted.at[2]);
         x++)
      values[x - wanted.at[0]] = NAN;
}

static bool counts(const reader *self, double value) {
  return value >= self->lowest && value <= self->highest;
}

/* Neighbours take turns at two counters, so that equal ones do not wait for each other. */
static void tally_run(const reader *self, run own, int64_t *tally) {
  const arete_values *given = &self->image->values;
  if (given->type == ARETE_UINT8 && given->stride <= 1 && !self->image->hidden &&
      self->earlier.count == 0) {
    const uint8_t *bytes = (const uint8_t *)given->data +
                           place_in(&self->subdomain.present, own.at[0], own.at[1], own.at[2]);
    for (int64_t i = 0; i < own.count; i++)
      tally[2 * (int64_t)bytes[i] + (i & 1)]++;
    return;
  }
  double values[RUN];
  read_own_run(self, own, values);
  for (int64_t i = 0; i < own.count; i++)
    if (!isnan(values[i]))
      tally[2 * (int64_t)values[i] + (i & 1)]++;
}

/* One pass then serves for both the range and the counts. */
static int64_t *tally_values(context *ctx, const reader *self) {
  const int64_t parts = min64(ctx->threads, 1 + self->run_count / 4096);
  int64_t *tally = NEW_ZEROED(ctx, int64_t, 2 * parts * TALLIED);
  PARALLEL_TASKS(ctx)
  for (int64_t part = 0; part < (tally ? parts : 0); part++)
    for (int64_t index = part * self->run_count / parts;
         index < (part + 1) * self->run_count / parts; index++) {
      if (index % 4096 == 0 && !keep_going(ctx, 0))
        break;
      tally_run(self, run_at(self, index), tally + 2 * (part * TALLIED - LEAST_TALLIED));
    }
  for (int64_t at = 0; tally && at < TALLIED; at++) {
    int64_t sum = 0;
    for (int64_t part = 0; part < parts; part++)
      sum += tally[2 * (part * TALLIED + at)] + tally[2 * (part * TALLIED + at) + 1];
    tally[at] = counts(self, (double)(at + LEAST_TALLIED)) ? sum : 0;
  }
  return tally;
}

static void choose_bins(context *ctx, const reader *self, histogram *result) {
  double least = INFINITY, most = -INFINITY;
  for (int at = 0; self->tally && at < TALLIED; at++) {
    least = self->tally[at] > 0 ? lesser(least, at + LEAST_TALLIED) : least;
    most = self->tally[at] > 0 ? at + LEAST_TALLIED : most;
  }
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : least) reduction(max : most)
  for (int64_t index = 0; index < (self->tally ? 0 : self->run_count); index++) {
    const run next = run_at(self, index);
    double values[RUN];
    read_run(self, next, values);
    const double lowest = self->lowest, highest = self->highest;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (int64_t i = 0; i < next.count; i++) {
      least = lesser(values[i] >= lowest ? values[i] : INFINITY, least);
      most = greater(values[i] <= highest ? values[i] : -INFINITY, most);
    }
  }
  result->origin = reduced(ctx, least, ARETE_MINIMUM);
  /* Halves, since the difference may overflow. */
  result->width = greater(
      (reduced(ctx, most, ARETE_MAXIMUM) / 2 - result->origin / 2) / (BINS - 1) * 2, 1e-300);
}

static int bin_of(const histogram *self, double value) {
  return (int)lesser((value - self->origin) * (1 / self->width) + 0.5, BINS - 1);
}

static inline void count_value(double value, int64_t times, histogram *sums) {
  const int bin = bin_of(sums, value);
  sums->count[bin] += (double)times;
  sums->least[bin] = lesser(sums->least[bin], value);
  sums->most[bin] = greater(sums->most[bin], value);
  sums->whole_numbers &= fabs(value) < 0x1p53 && value == (double)(int64_t)value;
}

static void count_run(const reader *self, const double *values, int64_t count, histogram *sums) {
  for (int64_t i = 0, end = 0; i < count; i = end) {
    for (end = i + 1; end < count && values[end] == values[i];)
      end++;
    if (counts(self, values[i]))
      count_value(values[i], end - i, sums);
  }
}

/* The minmod limiter of two differences, taken inward at the border. v[2] is the sample. */
static double slope_among(const double v[5]) {
  const int first = isnan(v[1]) ? 2 : isnan(v[3]) ? 0 : 1;
  const double a = v[first + 1] - v[first], b = v[first + 2] - v[first + 1];
  if (isnan(a) || isnan(b))
    return isnan(a) && isnan(b) ? 0 : fabs(isnan(a) ? b : a);
  return a * b > 0 ? lesser(fabs(a), fabs(b)) : 0;
}

/* In whole numbers, whose sums do not depend on their order. */
static void probe_run(const reader *self, run own, const double *values, histogram *sums) {
  double slope[RUN] = {0}, rise[RUN] = {0}, neighbours[RUN] = {0}, around[5][RUN];
  for (int axis = 0; axis < 3; axis++) {
    for (int k = 0; k < 5; k += 1 + (k == 1)) {
      run shifted = own;
      shifted.at[axis] += k - 2;
      read_run(self, shifted, around[k]);
    }
    for (int64_t i = 0; i < own.count; i++) {
      const double v[5] = {around[0][i], around[1][i], values[i], around[3][i], around[4][i]};
      if (!counts(self, v[2]))
        continue;
      slope[i] = greater(slope[i], slope_among(v));
      const double step = counts(self, v[3]) ? bin_of(sums, v[3]) - bin_of(sums, v[2]) : 0;
      sums->pairs[0][axis] += counts(self, v[3]);
      sums->squares[0][axis] += step * step;
      if (counts(self, v[0]) && counts(self, v[4])) {
        const double stride = bin_of(sums, v[4]) - bin_of(sums, v[0]);
        sums->pairs[1][axis]++;
        sums->squares[1][axis] += stride * stride;
      }
      if (counts(self, v[1]) && counts(self, v[3])) {
        rise[i] += bin_of(sums, v[2]) - bin_of(sums, v[1]) - step;
        neighbours[i] += 2;
      }
    }
  }
  for (int64_t i = 0; i < own.count; i++)
    if (counts(self, values[i])) {
      sums->probed[bin_of(sums, values[i])]++;
      sums->slopes[bin_of(sums, values[i])] += (int)lesser(slope[i] / sums->width + 0.5, BINS);
      sums->rises[bin_of(sums, values[i])] += round(rise[i] / greater(neighbours[i], 1));
      sums->sloping += slope[i] > 0;
    }
}

static void add_histogram(histogram *sum, const histogram *part) {
  _Static_assert(offsetof(histogram, sums) + sizeof sum->sums == sizeof *sum, "SUMS counts all");
  for (int i = 0; i < SUMS; i++)
    sum->sums[i] += part->sums[i];
  for (int bin = 0; bin < BINS; bin++) {
    sum->least[bin] = lesser(sum->least[bin], part->least[bin]);
    sum->most[bin] = greater(sum->most[bin], part->most[bin]);
  }
  sum->whole_numbers &= part->whole_numbers;
}

static bool fill_bins(context *ctx, const reader *self, histogram *result) {
  const int64_t parts =
      min64(ctx->threads, 1 + extent_count(&self->subdomain.own) / (16 * (int64_t)BINS));
  const uint64_t rows_a_probe = 1 + sample_count(&self->subdomain.whole) / MOST_PROBED;
  histogram *sums = NEW(ctx, histogram, parts);
  if (!sums)
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t part = 0; part < parts; part++) {
    sums[part] = *result;
    for (int64_t index = part; index < self->run_count; index += parts) {
      const run next = run_at(self, index);
      double values[RUN];
      if (index / parts % 4096 == 0 && !keep_going(ctx, 0))
        break;
      const bool probed = hash_number(next.at[1] + (next.at[2] << 24)) % rows_a_probe == 0;
      if (probed || !self->tally)
        read_own_run(self, next, values);
      if (!self->tally)
        count_run(self, values, next.count, &sums[part]);
      if (probed)
        probe_run(self, next, values, &sums[part]);
    }
  }
  for (int64_t part = 0; part < parts; part++)
    add_histogram(result, &sums[part]);
  for (int at = 0; self->tally && at < TALLIED; at++)
    if (self->tally[at] > 0)
      count_value(at + LEAST_TALLIED, self->tally[at], result);
  release(ctx, sums);
  return !failed(ctx);
}

static bool add_other_ranks(context *ctx, histogram *self) {
  self->whole_numbers = on_every_rank(ctx, self->whole_numbers);
  return reduce_over_ranks(ctx, self->least, BINS, ARETE_MINIMUM) &&
         reduce_over_ranks(ctx, self->most, BINS, ARETE_MAXIMUM) &&
         reduce_over_ranks(ctx, self->sums, SUMS, ARETE_SUM);
}

histogram *make_histogram(context *ctx, const arete_image *image, double lowest, double highest) {
  reader self = {
      .image = image, .subdomain = subdomain_of_image(image), .lowest = lowest, .highest = highest};
  arete_extent *own = &self.subdomain.own;
  *own = sample_count(&image->grid) > 0 ? overlap_of(*own, &self.subdomain.present)
                                        : (arete_extent){0};
  self.runs_a_row = divide_up(extent_size(own, 0), RUN);
  self.rows_a_slice = max64(extent_size(own, 1), 1);
  self.run_count = self.runs_a_row * extent_size(own, 1) * extent_size(own, 2);
  histogram *result = NEW_ZEROED(ctx, histogram, 1);
  if (!result || !gather_items(ctx, own, 1, sizeof *own, &self.earlier))
    return NULL;
  self.earlier.count = own_rank(ctx);
  result->whole_numbers = true;
  for (int bin = 0; bin < BINS; bin++) {
    result->least[bin] = INFINITY;
    result->most[bin] = -INFINITY;
  }
  if (size_of_type(image->values.type) <= 2 && extent_count(own) > TALLIED)
    self.tally = tally_values(ctx, &self);
  choose_bins(ctx, &self, result);
  const bool done = fill_bins(ctx, &self, result) && add_other_ranks(ctx, result);
  RELEASE(ctx, self.earlier.items, self.tally);
  return done ? result : NULL;
}

moments moments_of(bin_range of) {
  const histogram *h = of.bins;
  moments m = {.least = INFINITY, .most = -INFINITY};
  for (int bin = (int)max64(of.first, 0); bin < min64(of.end, BINS); bin++) {
    m.count += h->count[bin];
    m.mean += h->count[bin] * bin;
    m.variance += h->count[bin] * bin * bin;
    m.slope += h->slopes[bin];
    m.least = lesser(m.least, h->least[bin]);
    m.most = greater(m.most, h->most[bin]);
    m.occupied += h->count[bin] > 0;
    m.probed += h->probed[bin];
    m.rise += h->rises[bin];
  }
  m.mean /= greater(m.count, 1);
  m.variance = m.variance / greater(m.count, 1) - m.mean * m.mean;
  m.variance = greater(m.variance, 0);
  m.slope /= greater(m.probed, 1);
  m.rise /= greater(m.probed, 1);
  return m;
}
