#include "Image/probe.h"

#include <string.h>

typedef struct stencil {
  int64_t low, nearest, step[3]; /* in numbers */
  vec3 t;
} stencil;

static inline stencil stencil_at(const arete_image *image, const vec3 dual[3], vec3 position) {
  const arete_grid *grid = &image->grid;
  stencil self = {0};
  const vec3 offset = sub3(position, from_doubles(grid->origin));
  int64_t stride = max64(image->values.stride, 1);
  for (int axis = 0; axis < 3; stride *= grid->size[axis++]) {
    const double index = lesser(greater(dot3(offset, dual[axis]), 0), (double)grid->size[axis] - 1);
    const int64_t low = (int64_t)index;
    self.t.at[axis] = index - (double)low;
    self.step[axis] = low + 1 < grid->size[axis] ? stride : 0;
    self.low += stride * low;
    self.nearest += stride * (int64_t)(index + 0.5);
  }
  return self;
}

static inline double interpolate(const arete_values *values, const stencil *at, int64_t component) {
  double along[4];
  for (int row = 0; row < 4; row++) {
    const int64_t a = at->low + component + (row & 1) * at->step[1] + (row >> 1) * at->step[2],
                  b = a + at->step[0];
    const float *floats = values->data;
    const double *doubles = values->data;
    along[row] = values->type == ARETE_FLOAT32 ? (1 - at->t.x) * floats[a] + at->t.x * floats[b]
                                               : (1 - at->t.x) * doubles[a] + at->t.x * doubles[b];
  }
  return (1 - at->t.z) * ((1 - at->t.y) * along[0] + at->t.y * along[1]) +
         at->t.z * ((1 - at->t.y) * along[2] + at->t.y * along[3]);
}

/* Next to a hole, the nearest sample stands in. */
static inline void probe_point(const arete_values *values, const stencil *at, int64_t point,
                               void *target) {
  const int64_t components = max64(values->stride, 1), bytes = (int64_t)size_of_type(values->type);
  for (int64_t c = 0; c < components; c++) {
    const double value = values->type > ARETE_FLOAT64 ? NAN : interpolate(values, at, c);
    if (!isfinite(value))
      memcpy((char *)target + (point * components + c) * bytes,
             (const char *)values->data + (at->nearest + c) * bytes, (size_t)bytes);
    else if (bytes == 4)
      ((float *)target)[point * components + c] = (float)value;
    else
      ((double *)target)[point * components + c] = value;
  }
}

bool probe(context *ctx, const arete_image *image, const arete_points *points, void *target) {
  if (!check_image(ctx, image) || !check_points(ctx, points))
    return false;
  if (points->count > 0 && sample_count(&image->grid) == 0)
    return refuse(ctx, "The image has no samples to probe. Use an image that is not empty.");
  vec3 dual[3];
  for (int axis = 0; axis < 3; axis++) {
    const vec3 step = grid_step(&image->grid, axis);
    dual[axis] = scale3(1 / dot3(step, step), step);
  }
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < points->count; point++) {
    const stencil at = stencil_at(image, dual, point_at(points, point));
    probe_point(&image->values, &at, point, target);
  }
  return true;
}
