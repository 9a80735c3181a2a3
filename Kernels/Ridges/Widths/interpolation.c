#include "Ridges/Widths/interpolation.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

arete_type exact_type_of(const scale_space *space) {
  const arete_type type = space->input->image.values.type;
  const bool fits =
      space->input->channels == ARETE_ONE_CHANNEL &&
      (type == ARETE_UINT8 || type == ARETE_INT16 || type == ARETE_UINT16 || type == ARETE_FLOAT32);
  return fits ? ARETE_FLOAT32 : ARETE_FLOAT64;
}

interpolator interpolator_of(const scale_space *space, const arete_ridge_image *input,
                             arete_extent extent) {
  const bool late = exact_type_of(space) == ARETE_FLOAT32;
  interpolator self = {
      .input = input, .extent = extent, .gain = {1, 1}, .is_plain = late && !input->image.hidden};
  self.offset[late] = offset_of_values(space);
  self.gain[late] = gain_of_values(space);
  int64_t stride = max64(input->image.values.stride, 1);
  for (int axis = 0; axis < 3; stride *= extent_size(&extent, axis++)) {
    self.size[axis] = space->whole.grid.size[axis];
    self.stride[axis] = self.size[axis] == 1 ? 0 : stride;
    self.origin -= extent.lower[axis] * self.stride[axis];
  }
  return self;
}

/* A cube of samples around a cell, of which the outer ones are repeated. */
static void gather_anywhere(interpolator *self, const int64_t cell[3], int width, int64_t pitch,
                            float *values) {
  int64_t at[3][4] = {{0}};
  bool is_here = true;
  for (int axis = 0; axis < 3; axis++) {
    for (int k = 0; k < width; k++)
      at[axis][k] = min64(max64(cell[axis] + 1 - width / 2 + k, 0), self->size[axis] - 1);
    is_here &=
        at[axis][0] >= self->extent.lower[axis] && at[axis][width - 1] < self->extent.upper[axis];
  }
  self->fell_short |= !is_here;
  for (int k = 0; k < width; k++)
    for (int j = 0; j < width; j++)
      for (int i = 0; i < width; i++, values += pitch) {
        const int64_t sample = place_in(&self->extent, at[0][i], at[1][j], at[2][k]);
        const double value = is_here ? read_sample(self->input, sample) : NAN;
        *values = (float)((value - self->offset[0]) * self->gain[0]);
      }
}

ALWAYS_INLINE void gather_as(const interpolator *self, arete_type type, int64_t first, int width,
                             int64_t pitch, float *values) {
  const void *data = self->input->image.values.data;
  const int64_t *stride = self->stride;
  for (int k = 0; k < width; k++)
    for (int j = 0; j < width; j++)
      for (int i = 0; i < width; i++)
        values[((k * width + j) * width + i) * pitch] =
            (float)number_at(data, type, first + i * stride[0] + j * stride[1] + k * stride[2]);
}

/* The same, and quickly where nothing is in the way. Returns whether it was. */
ALWAYS_INLINE bool gather(interpolator *self, const int64_t cell[3], int width, int64_t pitch,
                          float *values) {
  int64_t first = self->origin;
  bool is_inside = self->is_plain;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t lowest = cell[axis] + 1 - width / 2;
    is_inside &= (self->stride[axis] == 0) | ((lowest >= self->extent.lower[axis]) &
                                              (lowest + width <= self->extent.upper[axis]));
    first += lowest * self->stride[axis];
  }
  const arete_type type = self->input->image.values.type;
  if (!is_inside)
    gather_anywhere(self, cell, width, pitch, values);
  else if (type == ARETE_UINT8)
    gather_as(self, ARETE_UINT8, first, width, pitch, values);
  else if (type == ARETE_INT16)
    gather_as(self, ARETE_INT16, first, width, pitch, values);
  else if (type == ARETE_UINT16)
    gather_as(self, ARETE_UINT16, first, width, pitch, values);
  else
    gather_as(self, ARETE_FLOAT32, first, width, pitch, values);
  return is_inside;
}

static inline double normalised(const interpolator *self, float value) {
  return (value - self->offset[1]) * self->gain[1] + value * 0;
}

static inline float between(float a, float b, float t) { return a + t * (b - a); }

void add_linear_values(interpolator *self, vec3 index, const float offset[3][BATCH],
                       double sums[BATCH]) {
  int64_t origin[3];
  int32_t away[3][BATCH];
  float t[3][BATCH], v[8][BATCH];
  for (int axis = 0; axis < 3; axis++) {
    origin[axis] = (int64_t)index.at[axis];
    const float start = (float)(index.at[axis] - (double)origin[axis]);
#pragma omp simd
    for (int i = 0; i < BATCH; i++) {
      const float at = start + offset[axis][i];
      away[axis][i] = (int32_t)at - (at < (float)(int32_t)at);
      t[axis][i] = at - (float)away[axis][i];
    }
  }
  for (int i = 0; i < BATCH; i++) {
    const int64_t cell[3] = {origin[0] + away[0][i], origin[1] + away[1][i],
                             origin[2] + away[2][i]};
    for (int axis = gather(self, cell, 2, BATCH, &v[0][0] + i) ? 3 : 0; axis < 3; axis++) {
      const double at = (double)cell[axis] + t[axis][i];
      v[0][i] = at > -0.01 && at < (double)self->size[axis] - 0.99 ? v[0][i] : NAN;
    }
  }
#pragma omp simd
  for (int i = 0; i < BATCH; i++) {
    const float y = t[1][i], z = t[2][i],
                left = between(between(v[0][i], v[4][i], z), between(v[2][i], v[6][i], z), y),
                right = between(between(v[1][i], v[5][i], z), between(v[3][i], v[7][i], z), y);
    sums[i] += normalised(self, between(left, right, t[0][i]));
  }
}

/* Catmull and Rom's spline would restore all of a Gaussian crest, but overshoots as much on a flat
 * one. So narrow a crest has too few samples to tell which it is. */
ALWAYS_INLINE void sharpen_along(float *v, int count, double fraction) {
  static const float sharpening = 0.6F;
  const float t = (float)fraction, s = 1 - t, bend = sharpening * t * s;
  for (int i = 0; i < count; i++) {
    const float before = v[i], a = v[i + count], b = v[i + 2 * count], after = v[i + 3 * count];
    v[i] = between(a, b, t) +
           0.5F * bend * (s * ((a - before) + (a - b)) + t * ((b - a) + (b - after)));
  }
}

double crest_value(interpolator *self, vec3 index) {
  int64_t cell[3];
  float v[64];
  for (int axis = 0; axis < 3; axis++) {
    if (!(index.at[axis] > -0.01 && index.at[axis] < (double)self->size[axis] - 0.99))
      return NAN;
    cell[axis] = (int64_t)index.at[axis];
  }
  gather(self, cell, 4, 1, v);
  sharpen_along(v, 16, index.z - (double)cell[2]);
  sharpen_along(v, 4, index.y - (double)cell[1]);
  sharpen_along(v, 1, index.x - (double)cell[0]);
  return normalised(self, v[0]);
}
