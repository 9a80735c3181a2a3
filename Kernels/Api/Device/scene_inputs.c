#include "Api/Device/scene_inputs.h"

#include <math.h>
#include <stdlib.h>

double next_uniform(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (double)(*seed >> 11) * 0x1p-53;
}

arete_image gyroid(int size, bool walls) {
  const int64_t n = size;
  float *values = malloc((size_t)(n * n * n) * sizeof *values);
#pragma omp parallel for
  for (int64_t row = 0; row < (values ? n * n : 0); row++) {
    const float y = 0.37F * (float)(row % n), z = 0.29F * (float)(int)(row / n), a = cosf(y),
                b = sinf(y) * cosf(z), c = sinf(z);
    for (int64_t i = 0; i < n; i++) {
      const float own = sinf(0.33F * (float)i) * a + b + c * cosf(0.33F * (float)i);
      values[row * n + i] = walls ? -own * own : own + 1;
    }
  }
  return (arete_image){{{n, n, n}, .step = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                       {values, ARETE_FLOAT32, 1},
                       NULL,
                       NULL};
}

arete_mesh distorted_grid(int dimension, int64_t cells, double height) {
  const int64_t n = cells + 1, corners = 1 << dimension, points = n * n * (dimension == 3 ? n : 1),
                count = cells * cells * (dimension == 3 ? cells : 1);
  double *xyz = malloc((size_t)(3 * points) * sizeof *xyz);
  int64_t *ids = malloc((size_t)((corners + 1) * count + 1) * sizeof *ids);
  uint8_t *types = malloc((size_t)count);
  if (!xyz || !ids || !types) {
    free(xyz);
    free(ids);
    free(types);
    return (arete_mesh){0};
  }
  int64_t *offsets = ids + corners * count;
  uint64_t seed = 1;
  for (int64_t i = 0; i < points; i++) {
    const int64_t place[3] = {i % n, i / n % n, i / n / n};
    for (int axis = 0; axis < 3; axis++)
      xyz[3 * i + axis] =
          ((double)place[axis] + (place[axis] % cells ? 0.3 * next_uniform(&seed) : 0)) /
          (double)cells;
    xyz[3 * i + 2] += height * sin(7 * xyz[3 * i]) * cos(5 * xyz[3 * i + 1]);
  }
  for (int64_t cell = 0; cell < count; cell++) {
    types[cell] = dimension == 3 ? 12 : 9;
    offsets[cell] = corners * cell;
    for (int64_t k = 0; k < corners; k++)
      ids[corners * cell + k] =
          cell % cells + (k + 1) / 2 % 2 +
          n * (cell / cells % cells + k / 2 % 2 + n * (cell / cells / cells + k / 4));
  }
  offsets[count] = corners * count;
  return (arete_mesh){
      {xyz, ARETE_FLOAT64, points}, {offsets, ids, ARETE_INT64, count}, .types = types};
}

void free_distorted_grid(const arete_mesh *mesh) {
  free((void *)mesh->points.xyz);
  free((void *)mesh->cells.connectivity);
  free((void *)mesh->types);
}
