/* Each pixel is owned by the triangle that covers its centre, or else by the nearest, so that
 * filtering never mixes in a background. */

#include "Geometry/triangle_mesh.h"
#include "Parameterization/parameterization.h"

#include <string.h>

enum { CHECKER_SQUARES = 24 };

typedef struct canvas {
  const arete_bake_input *input;
  triangle_mesh mesh; /* of point ids */
  int32_t *cell_of;   /* of each triangle */
  int32_t *owner;     /* of each pixel, or -1 */
  int32_t size;
} canvas;

/* In pixels, whose centres are the whole numbers. Returns twice the signed area. */
static double read_corners(const canvas *self, int64_t triangle, double x[3], double y[3]) {
  for (int k = 0; k < 3; k++) {
    const float *uv = self->input->uv + 2 * (int64_t)self->mesh.vertex[3 * triangle + k];
    x[k] = lesser(greater(uv[0], 0), 1) * self->size - 0.5;
    y[k] = lesser(greater(uv[1], 0), 1) * self->size - 0.5;
  }
  return (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]);
}

static void cover(const canvas *self, int32_t triangle, const double x[3], const double y[3]) {
  const int64_t top = (int64_t)floor(greater(y[0], greater(y[1], y[2])));
  for (int64_t row = (int64_t)ceil(lesser(y[0], lesser(y[1], y[2]))); row <= top; row++) {
    double left = self->size, right = -1;
    for (int a = 0, b = 2; a < 3; b = a++)
      if (y[a] != y[b] && (y[a] - (double)row) * (y[b] - (double)row) <= 0) {
        const double crossing = x[a] + (x[b] - x[a]) * ((double)row - y[a]) / (y[b] - y[a]);
        left = lesser(left, crossing);
        right = greater(right, crossing);
      }
    for (int64_t column = (int64_t)ceil(left); (double)column <= right; column++)
      self->owner[row * self->size + column] = triangle;
  }
}

/* A triangle may cover no centre at all. It still claims the free pixels under its corners. */
static void claim_corners(const canvas *self, int32_t triangle, const double x[3],
                          const double y[3]) {
  for (int k = 0; k < 3; k++) {
    int32_t *owner = self->owner + min64((int64_t)(y[k] + 0.5), self->size - 1) * self->size +
                     min64((int64_t)(x[k] + 0.5), self->size - 1);
    *owner = *owner < 0 ? triangle : *owner;
  }
}

static bool draw_triangles(context *ctx, const canvas *self) {
  for (int32_t triangle = 0; triangle < self->mesh.triangle_count; triangle++) {
    const int32_t *v = self->mesh.vertex + 3 * (int64_t)triangle;
    const arete_points *points = &self->input->surface.points;
    const vec3 a = point_at(points, v[0]), b = point_at(points, v[1]), c = point_at(points, v[2]);
    double x[3], y[3];
    /* A triangle with coinciding points belongs to no chart, and may lie across several. */
    if (read_corners(self, triangle, x, y) == 0 || distance3(a, b) == 0 || distance3(b, c) == 0 ||
        distance3(c, a) == 0)
      continue;
    cover(self, triangle, x, y);
    claim_corners(self, triangle, x, y);
    if (triangle % 4096 == 0 && !keep_going(ctx, (double)triangle / self->mesh.triangle_count))
      return false;
  }
  return true;
}

static bool bleed(context *ctx, const canvas *self) {
  const int32_t size = self->size;
  int32_t *queue = NEW(ctx, int32_t, (int64_t)size * size), count = 0;
  for (int32_t pixel = 0; queue && pixel < size * size; pixel++)
    if (self->owner[pixel] >= 0)
      queue[count++] = pixel;
  for (int32_t done = 0; done < count; done++) {
    if (done % 65536 == 0 && !keep_going(ctx, (double)done / size / size))
      return false;
    const int32_t pixel = queue[done], column = pixel % size;
    const int32_t beside[4] = {pixel - (column > 0), pixel + (column + 1 < size),
                               pixel - size * (pixel >= size),
                               pixel + size * (pixel + size < size * size)};
    for (int k = 0; k < 4; k++)
      if (self->owner[beside[k]] < 0) {
        self->owner[beside[k]] = self->owner[pixel];
        queue[count++] = beside[k];
      }
  }
  release(ctx, queue);
  return queue && (count > 0 || refuse(ctx, "No triangle has an area in the UV map, so there is "
                                            "nothing to bake. Check the map."));
}

/* Returns the heaviest corner. Outside the triangle, the weights are those of a point on its edge.
 */
static int weigh_corners(const canvas *self, int32_t triangle, double column, double row,
                         double weight[3]) {
  double x[3], y[3], sum = 0;
  const double sign = read_corners(self, triangle, x, y) > 0 ? 1 : -1;
  for (int k = 0; k < 3; k++) {
    const int a = (k + 1) % 3, b = (k + 2) % 3;
    sum += weight[k] =
        greater(sign * ((x[a] - column) * (y[b] - row) - (y[a] - row) * (x[b] - column)), 1e-100);
  }
  for (int k = 0; k < 3; k++)
    weight[k] /= sum;
  return largest_axis(from_doubles(weight));
}

static void shade_pixel(const canvas *self, int64_t column, int64_t row, char *pixels) {
  const arete_values *values = &self->input->values;
  const int64_t pixel = row * self->size + column, numbers = max64(values->stride, 1),
                bytes = (int64_t)size_of_type(values->type);
  const int32_t triangle = self->owner[pixel], *point = self->mesh.vertex + 3 * (int64_t)triangle;
  const bool colour = values->type == ARETE_UINT8 && numbers > 1;
  double weight[3];
  const int nearest = weigh_corners(self, triangle, (double)column, (double)row, weight);
  if (self->input->on_cells || (values->type > ARETE_FLOAT64 && !colour)) {
    const int64_t item = self->input->on_cells ? self->cell_of[triangle] : point[nearest];
    memcpy(pixels + pixel * numbers * bytes, (const char *)values->data + item * numbers * bytes,
           (size_t)(numbers * bytes));
    return;
  }
  for (int64_t n = 0; n < numbers; n++) {
    double sum = 0;
    for (int k = 0; k < 3; k++) {
      const int64_t at = point[k] * numbers + n;
      sum += weight[k] * (colour       ? ((const uint8_t *)values->data)[at]
                          : bytes == 4 ? ((const float *)values->data)[at]
                                       : ((const double *)values->data)[at]);
    }
    if (colour)
      ((uint8_t *)pixels)[pixel * numbers + n] = (uint8_t)(sum + 0.5);
    else if (bytes == 4)
      ((float *)(void *)pixels)[pixel * numbers + n] = (float)sum;
    else
      ((double *)(void *)pixels)[pixel * numbers + n] = sum;
  }
}

static bool check_size(context *ctx, int size, double bytes_per_pixel) {
  if (size < 1 || size > ARETE_LARGEST_TEXTURE)
    return refuse(ctx, "TextureSize is %d. Use 1 to %d pixels.", size, ARETE_LARGEST_TEXTURE);
  return require_memory(ctx, bytes_per_pixel * size * size, "Lower TextureSize.");
}

char *bake(context *ctx, const arete_bake_input *input, int size) {
  const arete_surface *surface = &input->surface;
  canvas self = {.input = input, .size = size};
  begin_stage(ctx, 0, 0.2);
  if (!check_values(ctx, &input->values))
    return NULL;
  const size_t bytes = (size_t)max64(input->values.stride, 1) * size_of_type(input->values.type);
  if (!check_size(ctx, size, 8 + (double)bytes) || !check_surface(ctx, surface) ||
      !triangulate(ctx, surface, &self.mesh))
    return NULL;
  self.cell_of = NEW(ctx, int32_t, self.mesh.triangle_count);
  self.owner = NEW_UNSET(ctx, int32_t, (int64_t)size * size);
  if (failed(ctx) || !draw_triangles(ctx, &self))
    return NULL;
  begin_stage(ctx, 0.2, 0.4);
  if (!bleed(ctx, &self))
    return NULL;
  for (int64_t cell = 0; cell < surface->polygons.count + surface->strips.count; cell++)
    for (int64_t t = self.mesh.first_triangle[cell]; t < self.mesh.first_triangle[cell + 1]; t++)
      self.cell_of[t] = (int32_t)cell;
  begin_stage(ctx, 0.4, 1);
  char *pixels = allocate(ctx, (int64_t)size * size, bytes);
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < (pixels ? size : 0); row++)
    if (keep_going(ctx, (double)row / size))
      for (int64_t column = 0; column < size; column++)
        shade_pixel(&self, column, row, pixels);
  return failed(ctx) ? NULL : pixels;
}

/* The tint runs with u and v, so that a square can be told from the others. */
uint8_t *draw_checker(context *ctx, int size) {
  uint8_t *pixels = check_size(ctx, size, 3) ? NEW(ctx, uint8_t, 3 * (int64_t)size * size) : NULL;
  const float step = 1.0F / (float)size;
  PARALLEL_FOR(ctx)
  for (int row = 0; row < (pixels ? size : 0); row++)
    for (int column = 0; column < size; column++) {
      const float u = step * (float)column, v = step * (float)row;
      const bool dark = ((int)(CHECKER_SQUARES * u) + (int)(CHECKER_SQUARES * v)) % 2;
      const float tint[3] = {38 + 191 * u, 76 + 76 * v, 217 - 166 * u};
      for (int k = 0; k < 3; k++)
        pixels[3 * ((int64_t)row * size + column) + k] = (uint8_t)(dark ? tint[k] : 245);
    }
  return pixels;
}
