/* Each triangle is cut at its longest edge, again and again. Whether an edge is halved depends on
 * its length alone, so both of its sides agree without looking at each other. */
#include "Geometry/subdivide.h"
#include "Geometry/triangle_mesh.h"

enum { BYTES_PER_TRIANGLE = 250 };

typedef struct cutter {
  subdivided_surface *result;
  int64_t given_points;
  double longest;
  int32_t *table; /* open addressing: the midpoints, by their ends */
  int64_t table_size;
} cutter;

static int32_t *slot_of(const cutter *self, int64_t a, int64_t b) {
  const int64_t *ends = self->result->midpoint_ends.items;
  const uint64_t hash = ((uint64_t)a << 32 ^ (uint64_t)b) * UINT64_C(0x9e3779b97f4a7c15);
  for (uint64_t at = hash >> 32;; at++) {
    int32_t *slot = &self->table[at & (uint64_t)(self->table_size - 1)];
    if (*slot < 0 || (ends[2 * (int64_t)*slot] == a && ends[2 * (int64_t)*slot + 1] == b))
      return slot;
  }
}

static bool grow_table(context *ctx, cutter *self) {
  const list *ends = &self->result->midpoint_ends;
  self->table_size = max64(1024, 2 * self->table_size);
  release(ctx, self->table);
  self->table = require_memory(ctx, BYTES_PER_TRIANGLE * (double)self->table_size,
                               "Switch SubdivideSurface off, or lower Resolution.")
                    ? NEW_UNSET(ctx, int32_t, self->table_size)
                    : NULL;
  for (int64_t i = 0; self->table && i < ends->count; i += 2)
    *slot_of(self, ((int64_t *)ends->items)[i], ((int64_t *)ends->items)[i + 1]) = (int32_t)(i / 2);
  return self->table && keep_going(ctx, 0);
}

static int64_t midpoint_of(context *ctx, cutter *self, int64_t a, int64_t b) {
  subdivided_surface *result = self->result;
  if ((!self->table || result->midpoint_ends.count >= self->table_size) && !grow_table(ctx, self))
    return -1;
  int32_t *slot = slot_of(self, min64(a, b), max64(a, b));
  if (*slot < 0) {
    int64_t *ends = APPEND(ctx, &result->midpoint_ends, int64_t, 2);
    vec3 *added = APPEND(ctx, &result->positions, vec3, 1);
    if (!ends || !added)
      return -1;
    const vec3 *position = result->positions.items;
    *added = scale3(0.5, add3(position[ends[0] = min64(a, b)], position[ends[1] = max64(a, b)]));
    *slot = (int32_t)(result->midpoint_ends.count / 2 - 1);
  }
  return self->given_points + *slot;
}

static bool cut(context *ctx, cutter *self, const int64_t corner[3], int64_t cell) {
  const vec3 *position = self->result->positions.items;
  double longest = self->longest;
  int edge = -1;
  for (int k = 0; k < 3; k++) {
    const double length = distance3(position[corner[k]], position[corner[(k + 1) % 3]]);
    edge = length > longest ? k : edge;
    longest = greater(longest, length);
  }
  if (edge >= 0) {
    const int64_t a = corner[edge], b = corner[(edge + 1) % 3], apex = corner[(edge + 2) % 3],
                  middle = midpoint_of(ctx, self, a, b);
    return middle >= 0 && cut(ctx, self, (int64_t[]){a, middle, apex}, cell) &&
           cut(ctx, self, (int64_t[]){middle, b, apex}, cell);
  }
  int64_t *added = APPEND(ctx, &self->result->corners, int64_t, 3),
          *source = APPEND(ctx, &self->result->source_cells, int64_t, 1);
  if (!added || !source)
    return false;
  for (int k = 0; k < 3; k++)
    added[k] = corner[k];
  *source = cell;
  return true;
}

bool subdivide_surface(context *ctx, const arete_surface *surface, double longest,
                       subdivided_surface *result) {
  *result = (subdivided_surface){0};
  triangle_mesh plain = {0};
  vec3 *position = APPEND(ctx, &result->positions, vec3, surface->points.count);
  if (!position || !triangulate(ctx, surface, &plain))
    return false;
  for (int64_t point = 0; point < surface->points.count; point++)
    position[point] = point_at(&surface->points, point);
  cutter self = {result, surface->points.count, longest, NULL, 0};
  for (int64_t cell = 0; cell < surface->polygons.count + surface->strips.count; cell++)
    for (int64_t triangle = plain.first_triangle[cell]; triangle < plain.first_triangle[cell + 1];
         triangle++) {
      const int32_t *corner = plain.vertex + 3 * triangle;
      if (corner[0] >= 0 && !cut(ctx, &self, (int64_t[]){corner[0], corner[1], corner[2]}, cell))
        return false;
    }
  RELEASE(ctx, self.table, plain.vertex, plain.first_triangle);
  return true;
}
