#include "Ridges/Pyramid/pyramid.h"
#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"

pyramid plan_pyramid(const frame *whole, arete_extent present, double first_step, double thickest) {
  pyramid self = {0};
  for (double eroded = 0; thickest > 1.5 * first_step && self.count < MOST_LEVELS &&
                          (self.count < 2 || eroded < 0.85 * thickest);
       self.count++) {
    self.levels[self.count] = level_of(whole, ldexp(first_step, self.count),
                                       self.count ? extent_of_size(whole->grid.size) : present);
    eroded += self.levels[self.count].step;
  }
  return self;
}

/* What the way down needs of a level. */
typedef struct sieved {
  float *smooth, *opened;
  float *top_hat; /* what the opening took away, within a step */
} sieved;

static bool make_second_level(context *ctx, const frame *whole, arete_extent own, level_rows first,
                              double sigma, pyramid *self) {
  const coarse_grid *second = &self->levels[1];
  const int64_t count = second->rows * second->pitch;
  float *array = self->eroded[1] = NEW_ZEROED(ctx, float, count);
  if (!reduce_to(ctx, first, sigma, second, samples_within(second, whole, own), array) ||
      !sum_values_over_ranks(ctx, array, ARETE_FLOAT32, count))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < second->rows; row++)
    pad_row(second, array + row_start(second, row));
  return true;
}

/* The border cuts a flank off a thin line along it, and the opening then takes only its top. Its
 * other flank tells its height. */
static void mend_top_hat(context *ctx, const coarse_grid *grid, int axis, bool at_end,
                         const float *image, float *top_hat) {
  enum { FOOT = 4 };
  arete_extent face = grid->part;
  face.lower[axis] = at_end ? face.upper[axis] - 1 : 0;
  face.upper[axis] = face.lower[axis] + 1;
  const int64_t strides[3] = {1, grid->pitch, grid->pitch * extent_size(&grid->part, 1)},
                inward = at_end ? -strides[axis] : strides[axis], height = extent_size(&face, 1),
                rows = extent_size(&grid->part, axis) > FOOT ? height * extent_size(&face, 2) : 0;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < rows; row++) {
    const int64_t start =
        row_start(grid, row_at(grid, face.lower[1] + row % height, face.lower[2] + row / height)) -
        grid->part.lower[0];
    for (int64_t outer = start + face.lower[0]; outer < start + face.upper[0]; outer++)
      for (int64_t at = outer + inward; at != outer + 3 * inward; at += inward) {
        const float own = image[at] - image[outer + FOOT * inward];
        if (own > top_hat[at] && image[at] - image[outer] > 0.1F * own)
          top_hat[at] = own;
      }
  }
}

static bool sieve_level(context *ctx, const frame *whole, arete_extent own, bool has_holes,
                        int index, pyramid *self, sieved *result) {
  const coarse_grid *grid = &self->levels[index], *next = grid + 1;
  float *image = self->eroded[index], *eroded = erode(ctx, grid, image, NULL);
  const level_rows rows = {grid, eroded, .has_holes = has_holes};
  if (index + 1 < self->count) {
    const double sigma = 0.7 * grid->step;
    if (!(index == 0 ? make_second_level(ctx, whole, own, rows, sigma, self)
                     : reduce_to(ctx, rows, sigma, next, next->part,
                                 self->eroded[index + 1] = new_array(ctx, next))) ||
        !reduce_to(ctx, rows, 1.4 * grid->step, grid, grid->part,
                   result->smooth = new_array(ctx, grid)))
      return false;
  }
  if (!(result->opened = dilate(ctx, grid, eroded, NULL)))
    return false;
  FOR_EACH_ITEM (ctx, grid->rows * grid->pitch, i)
    eroded[i] = image[i] - result->opened[i];
  for (int axis = 0; index == 0 && axis < whole->dimensions; axis++) {
    if (grid->part.lower[axis] == 0)
      mend_top_hat(ctx, grid, axis, false, image, eroded);
    if ((grid->part.upper[axis] - 1) * (INT64_C(1) << grid->shift[axis]) >=
        whole->grid.size[axis] - 1)
      mend_top_hat(ctx, grid, axis, true, image, eroded);
  }
  result->top_hat = dilate(ctx, grid, eroded, index == 0 ? image : NULL);
  release(ctx, eroded);
  return keep_going(ctx, 0);
}

/* Of top hats, with eight bins to an octave from 2^-16 up. */
enum { BINS = 128 };

static int64_t bin_of(float value) {
  const int64_t bin =
      (int64_t)(sortable_word(value > 0 ? value : 0, 0) >> 52) - 8 * (int64_t)(127 - 16);
  return min64(max64(bin, 0), BINS - 1);
}

static double quantile(const double counts[BINS], double share) {
  double total = 0, sum = 0;
  for (int bin = 0; bin < BINS; bin++)
    total += counts[bin];
  int bin = 0;
  while ((sum += counts[bin]) < share * total)
    bin++;
  return ldexp(1 + (bin % 8 + 0.5) / 8, bin / 8 - 16);
}

/* The counts are whole numbers, so their order does not matter. The noise inside thick structures
 * is taken apart from that of the image, since a mask or a background may have none. The crest of a
 * smooth structure is no noise. */
static weight_rule measure_noise(context *ctx, const coarse_grid *grid, arete_extent counted,
                                 const float *top_hat, const float *next_top_hat,
                                 const float *height, double white_noise) {
  double counts[2 * BINS] = {0};
#pragma omp parallel for num_threads(team_size(ctx)) reduction(+ : counts)
  for (int64_t row = 0; row < grid->rows; row++) {
    const int64_t y = y_of_row(grid, row), z = z_of_row(grid, row),
                  start = row_start(grid, row) - grid->part.lower[0];
    if (!extent_has(&counted, counted.lower[0], y, z))
      continue;
    for (int64_t x = counted.lower[0] + (y + 2 * z + 4 * counted.lower[0]) % 5;
         x < counted.upper[0]; x += 5) {
      const float detail = top_hat[start + x], own = height[start + x];
      if (isnan(detail))
        continue;
      counts[bin_of(detail)]++;
      if (detail < plain_detail * own && next_top_hat[start + x] < 0.3F * own)
        counts[BINS + bin_of(detail)] += (int)(4096 * own * own);
    }
  }
  reduce_over_ranks(ctx, counts, 2 * (int64_t)BINS, ARETE_SUM);
  /* What is not white may be a pattern of fibres or ripples. */
  const double texture = greater(3 * quantile(counts + BINS, 0.5), 4 * quantile(counts, 0.25));
  return (weight_rule){(float)lesser(greater(6 * quantile(counts, 0.25), 0.004), 0.15),
                       (float)lesser(texture, 2 * white_noise)};
}

static void place_derivatives(const coarse_grid *own, const coarse_grid *finer,
                              thick_derivatives *self) {
  self->rows_in_plane = extent_size(&own->part, 1);
  for (int axis = 0; axis < 3; axis++) {
    self->shift[axis] = own->shift[axis] - finer->shift[axis];
    self->origin[axis] = finer->part.lower[axis] - (own->part.lower[axis] << self->shift[axis]);
  }
}

/* Replaces the coarser level's derivatives. Uses the two arrays up. */
static bool derive_level(context *ctx, const coarse_grid *grid, weight_rule rule, const sieved *own,
                         float *next_top_hat, float *height, pyramid *self) {
  int32_t *place = NEW(ctx, int32_t, grid->rows);
  if (!place)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < grid->rows; row++) {
    const int64_t start = row_start(grid, row);
    place[row] = ISA_CALL(ctx, weigh_row)(&rule, own->top_hat + start, next_top_hat + start,
                                          grid->width, height + start);
  }
  release(ctx, next_top_hat);
  /* One more for the zeros, and one that wide loads run into. */
  const int64_t kept = number_marked(ctx, place, grid->rows) + 2, pitch = grid->pitch - 2;
  int32_t *words = NEW_ZEROED(ctx, int32_t, kept * THICK_WORDS * pitch);
  if (!words)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < grid->rows; row++)
    if (++place[row] > 0)
      ISA_CALL(ctx, derive_row)
  (grid, row, own->smooth, height + row_start(grid, row), &self->derivatives, pitch,
   words + place[row] * (THICK_WORDS * pitch));
  RELEASE(ctx, PYRAMID_ARRAYS(*self));
  self->derivatives = (thick_derivatives){place, words, .pitch = pitch};
  self->kept_rows = kept;
  return true;
}

bool build_pyramid(context *ctx, const frame *whole, arete_extent own, level_rows image,
                   double white_noise, pyramid *self) {
  const coarse_grid *first = self->levels;
  sieved levels[MOST_LEVELS] = {0};
  if (!reduce_to(ctx, image, 0.42 * first->step, first, first->part,
                 self->eroded[0] = new_array(ctx, first)))
    return false;
  for (int index = 0; index < self->count; index++)
    if (!sieve_level(ctx, whole, own, image.has_holes, index, self, &levels[index]))
      return false;
  self->eroded[0] = NULL;
  /* The background is what outlasts all erosions, grown back to its size. */
  float *background = levels[self->count - 1].opened;
  for (int index = self->count - 2; index >= 0; index--) {
    const coarse_grid *grid = &self->levels[index];
    const sieved *sieve = &levels[index];
    float *expanded = expand_to(ctx, grid + 1, background, grid);
    release(ctx, background);
    if (!(background = dilate(ctx, grid, expanded, NULL)) || !sieve->opened)
      return false;
    float *height = expanded;
    FOR_EACH_ITEM (ctx, grid->rows * grid->pitch, i) {
      background[i] = background[i] < sieve->opened[i] ? background[i] : sieve->opened[i];
      height[i] = sieve->opened[i] - background[i];
    }
    RELEASE(ctx, sieve->opened, index == 0 ? background : NULL);
    float *next_top_hat = expand_to(ctx, grid + 1, sieve[1].top_hat, grid);
    if (!next_top_hat)
      return false;
    const weight_rule rule = measure_noise(ctx, grid, samples_within(grid, whole, own),
                                           sieve->top_hat, next_top_hat, height, white_noise);
    if (!derive_level(ctx, grid, rule, sieve, next_top_hat, height, self))
      return false;
    place_derivatives(grid, index > 0 ? grid - 1 : image.grid, &self->derivatives);
    RELEASE(ctx, height, sieve->smooth, sieve[1].top_hat);
  }
  release(ctx, levels[0].top_hat);
  return keep_going(ctx, 0);
}
