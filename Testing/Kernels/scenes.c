#include "scenes.h"

arete_image sample_image(int64_t nx, int64_t ny, int64_t nz, double (*value)(vec3 position)) {
  const vec3 origin = scale3(-0.5, make3((double)nx - 1, (double)ny - 1, (double)nz - 1));
  float *values = zeros(nx * ny * nz, sizeof *values), *next = values;
  for (int z = 0; z < nz; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++)
        *next++ = (float)value(add3(origin, make3(x, y, z)));
  return (arete_image){
      .grid = {{nx, ny, nz}, {origin.x, origin.y, origin.z}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
      .values = {values, ARETE_FLOAT32, 1}};
}

void free_image(arete_image *image) { free((void *)image->values.data); }

double torus_in_shell(vec3 position) {
  const double to_circle = hypot(hypot(position.x, position.y) - TORUS_RADIUS, position.z),
               to_sphere = length3(position) - SHELL_RADIUS;
  return exp(-to_circle * to_circle / 8) + exp(-to_sphere * to_sphere / 8);
}

double everywhere(vec3 position) {
  (void)position;
  return 1;
}

static arete_surface surface_of(vec3 *points, int64_t point_count, int32_t *ids, int32_t cells,
                                int32_t corners) {
  int32_t *offsets = zeros(cells + 1, sizeof *offsets);
  for (int32_t cell = 0; cell <= cells; cell++)
    offsets[cell] = corners * cell;
  return (arete_surface){.points = {points, ARETE_FLOAT64, point_count},
                         .polygons = {offsets, ids, ARETE_INT32, cells}};
}

arete_surface hill_surface(int side, double height) {
  const int count = side * side, triangles = 2 * (side - 1) * (side - 1);
  vec3 *points = zeros(count, sizeof *points);
  int32_t *ids = zeros(triangles, 3 * sizeof *ids), *next = ids;
  uint64_t seed = 5;
  for (int i = 0; i < count; i++) {
    const int column = i % side, row = i / side;
    const double x = 2 * (column + 0.3 * uniform(&seed)) / (side - 1) - 1,
                 y = 2 * (row + 0.3 * uniform(&seed)) / (side - 1) - 1;
    points[i] = make3(x, y, height * exp(-4 * (x * x + y * y)));
    const int32_t square[6] = {i, i + 1, i + side + 1, i, i + side + 1, i + side};
    for (int k = 0; k < 6 && column + 1 < side && row + 1 < side; k++)
      *next++ = square[k];
  }
  return surface_of(points, count, ids, triangles, 3);
}

arete_surface box_surface(vec3 size) {
  static const int32_t faces[24] = {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4,
                                    2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6};
  vec3 *points = zeros(8, sizeof *points);
  for (int i = 0; i < 8; i++)
    points[i] = make3(size.x * (i & 1), size.y * (i >> 1 & 1), size.z * (i >> 2));
  return surface_of(points, 8, memcpy(zeros(1, sizeof faces), faces, sizeof faces), 6, 4);
}

void free_surface(arete_surface *surface) {
  free((void *)surface->points.xyz);
  free((void *)surface->polygons.offsets);
  free((void *)surface->polygons.connectivity);
}

arete_mesh lattice_mesh(int dimension, int cells) {
  const int64_t n = cells + 1, corners = 1 << dimension, points = n * n * (dimension == 3 ? n : 1),
                count = (int64_t)cells * cells * (dimension == 3 ? cells : 1);
  double *xyz = zeros(3 * points, sizeof *xyz);
  int64_t *offsets = zeros(count + 1, sizeof *offsets), *ids = zeros(corners * count, sizeof *ids);
  uint8_t *types = memset(zeros(count, 1), dimension == 3 ? 11 : 8, (size_t)count);
  uint64_t seed = 6;
  for (int64_t i = 0; i < 3 * points; i++) {
    const int64_t place = i / 3 / (i % 3 == 0 ? 1 : i % 3 == 1 ? n : n * n) % n;
    xyz[i] = ((double)place + (place % cells ? 0.3 * uniform(&seed) : 0)) / cells;
  }
  for (int64_t cell = 0; cell < count; cell++) {
    offsets[cell + 1] = corners * (cell + 1);
    for (int64_t k = 0; k < corners; k++)
      ids[corners * cell + k] =
          cell % cells + k % 2 +
          n * (cell / cells % cells + k / 2 % 2 + n * (cell / cells / cells + k / 4));
  }
  return (arete_mesh){.points = {xyz, ARETE_FLOAT64, points},
                      .cells = {offsets, ids, ARETE_INT64, count},
                      .types = types};
}

void free_mesh(arete_mesh *mesh) {
  free((void *)mesh->points.xyz);
  free((void *)mesh->cells.offsets);
  free((void *)mesh->cells.connectivity);
  free((void *)mesh->types);
}
