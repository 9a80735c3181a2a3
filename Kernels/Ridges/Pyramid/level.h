/* One grid of the pyramid, and the passes over its arrays. NaN is a hole, which each passes by. */
#ifndef ARETE_LEVEL_H
#define ARETE_LEVEL_H

#include "Core/Simd/isa.h"
#include "Skeleton/skeleton.h"

static inline int64_t whole_vectors(int64_t count) {
  return divide_up(count, MAXIMUM_LANES) * MAXIMUM_LANES;
}

/* A row repeats its first number before it, and its last up to the next row. */
typedef struct coarse_grid {
  double step;  /* in the frame: the radius of its ball, and about its spacing */
  int shift[3]; /* its sample i is the image's i << shift */
  vec3 spacing; /* 0 along a flat axis */
  arete_extent part;
  int64_t width, rows, pitch;
} coarse_grid;

/* It covers the image's `samples`. */
coarse_grid level_of(const frame *whole, double step, arete_extent samples);
/* Those of its samples that lie among the image's `samples`, or past the border next to them. */
arete_extent samples_within(const coarse_grid *self, const frame *whole, arete_extent samples);

float *new_array(context *ctx, const coarse_grid *self);

/* The nearest row that is there. */
static inline int64_t row_at(const coarse_grid *self, int64_t y, int64_t z) {
  const int64_t *lower = self->part.lower, *upper = self->part.upper;
  return min64(max64(y, lower[1]), upper[1] - 1) - lower[1] +
         (upper[1] - lower[1]) * (min64(max64(z, lower[2]), upper[2] - 1) - lower[2]);
}
static inline int64_t y_of_row(const coarse_grid *self, int64_t row) {
  return self->part.lower[1] + row % max64(extent_size(&self->part, 1), 1);
}
static inline int64_t z_of_row(const coarse_grid *self, int64_t row) {
  return self->part.lower[2] + row / max64(extent_size(&self->part, 1), 1);
}
static inline int64_t row_start(const coarse_grid *self, int64_t row) {
  return 1 + row * self->pitch;
}

static inline void pad_row(const coarse_grid *self, float *row) {
  row[-1] = row[0];
  for (int64_t x = self->width; x < self->pitch - 1; x++)
    row[x] = row[self->width - 1];
}

/* The nine rows around one, y running fastest. */
static inline void rows_around(const coarse_grid *self, const float *array, int64_t row,
                               const float *rows[9]) {
  const int64_t y = y_of_row(self, row), z = z_of_row(self, row);
  for (int k = 0; k < 9; k++)
    rows[k] = array + row_start(self, row_at(self, y + k % 3 - 1, z + k / 3 - 1));
}

/* The least or the greatest value within a step of each sample. The target may be NULL. */
float *erode(context *ctx, const coarse_grid *self, const float *source, float *target);
float *dilate(context *ctx, const coarse_grid *self, const float *source, float *target);

typedef struct level_rows {
  const coarse_grid *grid;
  const float *array;
  /* In place of an array: writes a row. */
  void (*read)(const context *ctx, const void *user, int64_t row, float *target);
  const void *user;
  bool has_holes;
} level_rows;

/* Smooths by sigma, and writes the `wanted` samples of a level that is no finer. */
bool reduce_to(context *ctx, level_rows source, double sigma, const coarse_grid *to,
               arete_extent wanted, float *target);
/* Interpolates a level that covers the whole image. */
float *expand_to(context *ctx, const coarse_grid *from, const float *source, const coarse_grid *to);

/* By quadratic B-splines, at a position in the frame. */
double level_value(const coarse_grid *self, const float *array, vec3 position);

/* Both write whole vectors. `reach` is how far towards each kind of neighbour the ball goes. */
typedef void extreme_row_function(const float *const rows[9], const float reach[8], bool greatest,
                                  int64_t count, float *target);
ISA_DECLARE(extreme_row_function, extreme_row);

/* A weighted mean of rows. A gap that lies between two samples of the result would be shallower
 * than one on a sample. So with `midway`, it is also taken so many rows to either side and twice as
 * many, and lowered by the depth of a valley there. */
typedef struct row_filter {
  const float *weight;
  int taps, midway;
  bool has_holes;
} row_filter;
typedef void blend_rows_function(const float *const *rows, row_filter filter, int64_t count,
                                 float *target);
ISA_DECLARE(blend_rows_function, blend_rows);

#endif
