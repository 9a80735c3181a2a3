#include "arete/probe.h"
#include "Core/views.h"

#include <string.h>

typedef struct stencil {
  int64_t sample[8], nearest;
  double weight[8];
} stencil;

static inline stencil stencil_at(const arete_grid *grid, const vec3 dual[3], vec3 position) {
  stencil self = {.weight = {1}};
  const vec3 offset = sub3(position, from_doubles(grid->origin));
  int64_t stride = 1;
  for (int axis = 0; axis < 3; stride *= grid->size[axis++]) {
    const double index = lesser(greater(dot3(offset, dual[axis]), 0), (double)grid->size[axis] - 1);
    const int64_t low = (int64_t)index, high = min64(low + 1, grid->size[axis] - 1);
    const double t = index - (double)low;
    self.nearest += stride * (t < 0.5 ? low : high);
    for (int corner = 0, bit = 1 << axis; corner < bit; corner++) {
      self.sample[corner + bit] = self.sample[corner] + stride * high;
      self.sample[corner] += stride * low;
      self.weight[corner + bit] = self.weight[corner] * t;
      self.weight[corner] *= 1 - t;
    }
  }
  return self;
}

/* Next to a hole, the nearest sample stands in. */
static inline void probe_point(const arete_values *values, const stencil *at, int64_t point,
                               void *target) {
  const int64_t components = max64(values->stride, 1), bytes = (int64_t)size_of_type(values->type);
  for (int64_t c = 0; c < components; c++) {
    double sum = values->type > ARETE_FLOAT64 ? NAN : 0;
    for (int corner = 0; corner < 8 && values->type <= ARETE_FLOAT64; corner++) {
      const int64_t index = at->sample[corner] * components + c;
      sum += at->weight[corner] * (bytes == 4 ? ((const float *)values->data)[index]
                                              : ((const double *)values->data)[index]);
    }
    if (!isfinite(sum))
      memcpy((char *)target + (point * components + c) * bytes,
             (const char *)values->data + (at->nearest * components + c) * bytes, (size_t)bytes);
    else if (bytes == 4)
      ((float *)target)[point * components + c] = (float)sum;
    else
      ((double *)target)[point * components + c] = sum;
  }
}

static bool probe(context *ctx, const arete_image *image, const arete_points *points,
                  void *target) {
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
    const stencil at = stencil_at(&image->grid, dual, point_at(points, point));
    probe_point(&image->values, &at, point, target);
  }
  return true;
}

arete_code arete_probe(const arete_image *image, const arete_points *points,
                       const arete_execution *execution, void *target, arete_status *status) {
  context ctx;
  if (context_begin(&ctx, execution, status))
    probe(&ctx, image, points, target);
  return context_end(&ctx);
}
