#include "Ridges/Pyramid/level.h"
#include "Core/Simd/denormals.h"

static coarse_grid with_part(coarse_grid self, arete_extent part) {
  self.part = part;
  self.width = extent_size(&part, 0);
  self.rows = self.width > 0 ? extent_size(&part, 1) * extent_size(&part, 2) : 0;
  self.pitch = whole_vectors(self.width) + 2;
  return self;
}

coarse_grid level_of(const frame *whole, double step, arete_extent samples) {
  coarse_grid self = {.step = step, .part = extent_of_size((int64_t[]){1, 1, 1})};
  for (int axis = 0; axis < whole->dimensions; axis++) {
    const int shift = self.shift[axis] =
        step > 0 ? (int)greater(log2(step / whole->spacing.at[axis]) + 0.55, 0) : 0;
    self.spacing.at[axis] = ldexp(whole->spacing.at[axis], shift);
    self.part.lower[axis] = samples.lower[axis] >> shift;
    self.part.upper[axis] = divide_up(max64(samples.upper[axis] - 1, 0), INT64_C(1) << shift) + 1;
  }
  return with_part(self, extent_count(&samples) > 0 ? self.part : (arete_extent){0});
}

arete_extent samples_within(const coarse_grid *self, const frame *whole, arete_extent samples) {
  if (extent_count(&samples) == 0)
    return (arete_extent){0};
  for (int axis = 0; axis < 3; axis++) {
    const int64_t apart = INT64_C(1) << self->shift[axis];
    samples.lower[axis] = divide_up(samples.lower[axis], apart);
    samples.upper[axis] = samples.upper[axis] == whole->grid.size[axis]
                              ? self->part.upper[axis]
                              : divide_up(samples.upper[axis], apart);
  }
  return samples;
}

float *new_array(context *ctx, const coarse_grid *self) {
  return NEW(ctx, float, self->rows * self->pitch);
}

/* A neighbour outside the ball counts as far as the ball reaches towards it. */
static float *take_extremes(context *ctx, const coarse_grid *self, bool greatest,
                            const float *source, float *target) {
  float reach[8] = {0};
  for (int kind = 1; kind < 8; kind++) {
    const vec3 way = make3(kind & 1 ? self->spacing.x : 0, kind & 2 ? self->spacing.y : 0,
                           kind & 4 ? self->spacing.z : 0);
    reach[kind] = (float)(self->step / greater(length3(way), self->step));
  }
  if (!source || !(target = target ? target : new_array(ctx, self)))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < self->rows; row++) {
    const float *rows[9];
    rows_around(self, source, row, rows);
    ISA_CALL(ctx, extreme_row)(rows, reach, greatest, self->width, target + row_start(self, row));
    pad_row(self, target + row_start(self, row));
  }
  return target;
}

float *erode(context *ctx, const coarse_grid *self, const float *source, float *target) {
  return take_extremes(ctx, self, false, source, target);
}

float *dilate(context *ctx, const coarse_grid *self, const float *source, float *target) {
  return take_extremes(ctx, self, true, source, target);
}

/* The first level's step is at most 86 samples. */
enum { MOST_RADIUS = 88, MOST_TAPS = 2 * (MOST_RADIUS + 64) + 1, BAND = 32 };

typedef struct taps {
  int radius, shift;
  int reach; /* of the rows that are read */
  float weight[2 * MOST_RADIUS + 1];
} taps;

static taps taps_along(const coarse_grid *from, const coarse_grid *to, int axis, double sigma) {
  const double samples = from->spacing.at[axis] > 0 ? sigma / from->spacing.at[axis] : 0;
  taps self = {(int)min64((int64_t)(2 * samples + 0.7), MOST_RADIUS),
               to->shift[axis] - from->shift[axis],
               0,
               {0}};
  self.reach = self.radius + (self.shift > 0 ? 1 << self.shift : 0);
  double sum = 0;
  for (int k = -self.radius; k <= self.radius; k++)
    sum += self.weight[k + self.radius] = k ? (float)exp(-0.5 * k * k / (samples * samples)) : 1;
  for (int k = 0; k <= 2 * self.radius; k++)
    self.weight[k] = (float)(self.weight[k] / sum);
  return self;
}

typedef struct reduction {
  level_rows source;
  taps along[3];
  coarse_grid planes; /* reduced along x and y */
  float *of_planes;
  int64_t line_size, band_rows; /* of the scratch space */
} reduction;

static row_filter filter_along(const reduction *self, int axis) {
  const taps *own = &self->along[axis];
  return (row_filter){own->weight, 2 * own->radius + 1, (own->reach - own->radius) / 2,
                      self->source.has_holes};
}

/* The last sample of a level may lie past the border. */
static void reduce_along_x(const context *ctx, const reduction *self, float *line, float *smooth,
                           float *target) {
  const taps *x = &self->along[0];
  const coarse_grid *from = self->source.grid;
  const int64_t count = from->width + (INT64_C(1) << x->shift),
                first = (self->planes.part.lower[0] << x->shift) - from->part.lower[0];
  const float *shifted[MOST_TAPS];
  for (int64_t i = min64(first, 0) - x->reach; i < 0; i++)
    line[i] = line[0];
  for (int64_t i = from->width; i < whole_vectors(count - first) + first + x->reach; i++)
    line[i] = line[from->width - 1];
  for (int k = 0; k <= 2 * x->reach; k++)
    shifted[k] = line + first + k - x->reach;
  ISA_CALL(ctx, blend_rows)
  (shifted, filter_along(self, 0), ((self->planes.width - 1) << x->shift) + 1,
   x->shift ? smooth : target);
  for (int64_t i = 0; x->shift == 1 && i < self->planes.width; i++)
    target[i] = smooth[2 * i];
  for (int64_t i = 0; x->shift > 1 && i < self->planes.width; i++)
    target[i] = smooth[i << x->shift];
  pad_row(&self->planes, target);
}

static void reduce_band(const context *ctx, const reduction *self, int64_t first_y, int64_t z,
                        float *scratch) {
  const taps *y = &self->along[1];
  const coarse_grid *from = self->source.grid, *planes = &self->planes;
  const int64_t end = min64(first_y + BAND, planes->part.upper[1]);
  float *line = scratch + MOST_TAPS + (INT64_C(1) << self->along[0].shift),
        *smooth = scratch + self->line_size, *recent = smooth + self->line_size;
  int64_t unread = 0;
  for (int64_t own = first_y; own < end; own++) {
    const float *rows[MOST_TAPS];
    for (int k = 0; k <= 2 * y->reach; k++) {
      const int64_t row = row_at(from, (own << y->shift) + k - y->reach, z);
      float *kept = recent + row % self->band_rows * self->line_size;
      if (!self->source.array && row >= unread) {
        self->source.read(ctx, self->source.user, row, kept);
        unread = row + 1;
      }
      rows[k] = self->source.array ? self->source.array + row_start(from, row) : kept;
    }
    ISA_CALL(ctx, blend_rows)
    (rows, filter_along(self, 1), from->width, line);
    reduce_along_x(ctx, self, line, smooth,
                   self->of_planes + row_start(planes, row_at(planes, own, z)));
  }
}

static bool reduce_planes(context *ctx, reduction *self) {
  const arete_extent *part = &self->planes.part;
  const int64_t bands = divide_up(extent_size(part, 1), BAND), jobs = bands * extent_size(part, 2);
  self->line_size = whole_vectors(self->source.grid->width + (INT64_C(2) << self->along[0].shift)) +
                    2 * (int64_t)(MOST_TAPS + MAXIMUM_LANES);
  self->band_rows = 2 * self->along[1].reach + 1;
  const int64_t each = (2 + self->band_rows) * self->line_size;
  float *scratch = NEW_ZEROED(ctx, float, min64(ctx->threads, jobs) * each);
  if (!scratch || !(self->of_planes = new_array(ctx, &self->planes)))
    return false;
#pragma omp parallel for num_threads(team_within(ctx, (int)min64(ctx->threads, jobs))) \
    schedule(guided)
  for (int64_t job = 0; job < jobs; job++) {
    const unsigned mode = flush_denormals();
    reduce_band(ctx, self, part->lower[1] + job % bands * BAND, part->lower[2] + job / bands,
                scratch + omp_get_thread_num() * each);
    restore_denormals(mode);
  }
  release(ctx, scratch);
  return true;
}

bool reduce_to(context *ctx, level_rows source, double sigma, const coarse_grid *to,
               arete_extent wanted, float *target) {
  if (failed(ctx) || extent_count(&wanted) == 0)
    return !failed(ctx);
  reduction self = {.source = source};
  for (int axis = 0; axis < 3; axis++)
    self.along[axis] = taps_along(source.grid, to, axis, sigma);
  const coarse_grid written = with_part(*to, wanted);
  wanted.lower[2] = source.grid->part.lower[2];
  wanted.upper[2] = source.grid->part.upper[2];
  self.planes = with_part(*to, wanted);
  const bool whole_rows = written.width == to->width;
  float *lines = NEW(ctx, float, whole_rows ? 0 : ctx->threads *written.pitch);
  if (!lines || !reduce_planes(ctx, &self))
    return false;
  const taps *z = &self.along[2];
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < written.rows; row++) {
    const int64_t y = y_of_row(&written, row), plane = z_of_row(&written, row);
    const float *rows[MOST_TAPS];
    for (int k = 0; k <= 2 * z->reach; k++)
      rows[k] =
          self.of_planes +
          row_start(&self.planes, row_at(&self.planes, y, (plane << z->shift) + k - z->reach));
    float *own = target + row_start(to, row_at(to, y, plane)),
          *line = whole_rows ? own : lines + omp_get_thread_num() * written.pitch;
    ISA_CALL(ctx, blend_rows)
    (rows, filter_along(&self, 2), written.width, line);
    if (whole_rows)
      pad_row(to, own);
    else
      memcpy(own + wanted.lower[0] - to->part.lower[0], line, (size_t)written.width * sizeof *own);
  }
  RELEASE(ctx, lines, self.of_planes);
  return true;
}

/* A step doubles from level to level, so a sample lies on one of the coarser or between two. */
float *expand_to(context *ctx, const coarse_grid *from, const float *source,
                 const coarse_grid *to) {
  float *target = new_array(ctx, to), *lines = NEW(ctx, float, ctx->threads * from->pitch);
  if (!source || failed(ctx))
    return NULL;
  int halved[3];
  for (int axis = 0; axis < 3; axis++)
    halved[axis] = from->shift[axis] - to->shift[axis];
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < to->rows; row++) {
    const int64_t y = y_of_row(to, row), z = z_of_row(to, row), first = to->part.lower[0];
    const float *rows[4], quarters[4] = {0.25F, 0.25F, 0.25F, 0.25F};
    for (int k = 0; k < 4; k++)
      rows[k] = source + row_start(from, row_at(from, (y + (k & halved[1])) >> halved[1],
                                                (z + (k >> 1 & halved[2])) >> halved[2]));
    float *line = lines + omp_get_thread_num() * from->pitch, *own = target + row_start(to, row);
    ISA_CALL(ctx, blend_rows)(rows, (row_filter){quarters, 4, 0, false}, from->width, line);
    for (int64_t x = first; x < first + to->width; x++)
      own[x - first] = 0.5F * (line[x >> halved[0]] + line[(x + halved[0]) >> halved[0]]);
    pad_row(to, own);
  }
  release(ctx, lines);
  return target;
}

double level_value(const coarse_grid *self, const float *array, vec3 position) {
  int64_t nearest[3];
  double weight[3][3], sum = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double spacing = self->spacing.at[axis],
                 index = lesser(greater(spacing > 0 ? position.at[axis] / spacing : 0, 0),
                                (double)self->part.upper[axis] - 1),
                 t = index - (double)(nearest[axis] = (int64_t)(index + 0.5));
    weight[axis][0] = 0.5 * (0.5 - t) * (0.5 - t);
    weight[axis][1] = 0.75 - t * t;
    weight[axis][2] = 0.5 * (0.5 + t) * (0.5 + t);
  }
  for (int k = 0; k < 9; k++) {
    const float *at = array + nearest[0] +
                      row_start(self, row_at(self, nearest[1] + k % 3 - 1, nearest[2] + k / 3 - 1));
    sum += weight[1][k % 3] * weight[2][k / 3] *
           (weight[0][0] * at[-1] + weight[0][1] * at[0] + weight[0][2] * at[1]);
  }
  return sum;
}
