#include "Geometry/triangle_mesh.h"

#include <inttypes.h>

/* Clipping ears takes quadratic time or worse. */
enum { SMALL_POLYGON = 16, LARGEST_POLYGON = 20000 };

typedef struct ring_corner {
  double x, y;
  int32_t point, previous, next;
} ring_corner;

static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
  return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const ring_corner *a, const ring_corner *b) {
  return a->x == b->x && a->y == b->y;
}

static bool is_ear(const ring_corner *ring, int32_t tip) {
  const ring_corner *b = &ring[tip], *a = &ring[b->previous], *c = &ring[b->next];
  if (turn(a, b, c) <= 0)
    return false;
  for (const ring_corner *p = &ring[c->next]; p != a; p = &ring[p->next])
    if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) &&
        !coincide(p, b) && !coincide(p, c))
      return false;
  return true;
}

/* Projects along the largest component of the polygon's normal, counter-clockwise. */
static void project_ring(const arete_surface *surface, int64_t start, int32_t size,
                         ring_corner *ring) {
  const arete_points *points = &surface->points;
  for (int32_t i = 0; i < size; i++)
    ring[i] = (ring_corner){.point = (int32_t)cell_point(&surface->polygons, start + i),
                            .previous = (i + size - 1) % size,
                            .next = (i + 1) % size};
  const vec3 origin = point_at(points, cell_point(&surface->polygons, start));
  vec3 normal = {0};
  for (int32_t i = 1; i + 1 < size; i++)
    normal = add3(normal, cross3(sub3(point_at(points, ring[i].point), origin),
                                 sub3(point_at(points, ring[i + 1].point), origin)));
  const int axis = largest_axis(normal);
  for (int32_t i = 0; i < size; i++) {
    const vec3 offset = sub3(point_at(points, ring[i].point), origin);
    ring[i].x = offset.at[(axis + 1) % 3];
    ring[i].y = copysign(1, normal.at[axis]) * offset.at[(axis + 2) % 3];
  }
}

/* A polygon that crosses itself has no ear; then the rest becomes a fan. */
static void clip_ears(ring_corner *ring, int32_t size, int32_t *vertex) {
  int32_t tip = 1;
  bool has_ears = true;
  for (; size >= 3; size--) {
    for (int32_t tried = 0; has_ears && size > 3 && !is_ear(ring, tip); tip = ring[tip].next)
      has_ears = ++tried < size;
    const ring_corner ear = ring[tip];
    *vertex++ = ring[ear.previous].point;
    *vertex++ = ear.point;
    *vertex++ = ring[ear.next].point;
    ring[ear.previous].next = ear.next;
    ring[ear.next].previous = ear.previous;
    tip = ear.next;
  }
}

static void triangulate_polygon(context *ctx, const arete_surface *surface, int64_t cell,
                                int32_t *vertex) {
  const int64_t start = cell_start(&surface->polygons, cell);
  const int64_t size = cell_start(&surface->polygons, cell + 1) - start;
  if (size == 3) {
    for (int k = 0; k < 3; k++)
      vertex[k] = (int32_t)cell_point(&surface->polygons, start + k);
  } else if (size > LARGEST_POLYGON) {
    record_error(ctx, ARETE_TOO_LARGE,
                 "Polygon %" PRId64 " has %" PRId64
                 " points; the limit is %d. Apply Triangulate first.",
                 cell, size, LARGEST_POLYGON);
  } else if (size > 3) {
    ring_corner small[SMALL_POLYGON];
    ring_corner *ring = size <= SMALL_POLYGON ? small : NEW(ctx, ring_corner, size);
    if (!ring)
      return;
    project_ring(surface, start, (int32_t)size, ring);
    clip_ears(ring, (int32_t)size, vertex);
    if (ring != small)
      release(ctx, ring);
  }
}

static void triangulate_strip(const arete_cells *strips, int64_t cell, int32_t *vertex) {
  const int64_t start = cell_start(strips, cell), end = cell_start(strips, cell + 1);
  for (int64_t at = start; at + 2 < end; at++) {
    const int64_t odd = (at - start) % 2;
    *vertex++ = (int32_t)cell_point(strips, at + odd);
    *vertex++ = (int32_t)cell_point(strips, at + 1 - odd);
    *vertex++ = (int32_t)cell_point(strips, at + 2);
  }
}

bool count_triangles(context *ctx, const arete_surface *surface, triangle_mesh *mesh) {
  const int64_t polygons = surface->polygons.count, cells = polygons + surface->strips.count;
  int64_t *first = mesh->first_triangle = NEW(ctx, int64_t, cells + 1);
  if (!first)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < cells; cell++) {
    const arete_cells *kind = cell < polygons ? &surface->polygons : &surface->strips;
    const int64_t index = cell < polygons ? cell : cell - polygons;
    first[cell] = max64(cell_start(kind, index + 1) - cell_start(kind, index) - 2, 0);
  }
  counts_to_offsets(ctx, first, cells);
  return true;
}

bool triangulate(context *ctx, const arete_surface *surface, triangle_mesh *mesh) {
  if (!count_triangles(ctx, surface, mesh))
    return false;
  const int64_t polygons = surface->polygons.count, cells = polygons + surface->strips.count;
  const int64_t *first = mesh->first_triangle, triangles = first[cells];
  if (3 * triangles >= INT32_MAX || surface->points.count >= INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "The surface has %" PRId64 " triangles and %" PRId64
                " points; the limits are 7e8 and 2e9. Apply Decimate first.",
                triangles, surface->points.count);
  mesh->triangle_count = (int32_t)triangles;
  mesh->vertex = NEW(ctx, int32_t, 3 * triangles);
  if (!mesh->vertex)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < cells; cell++)
    if (cell < polygons)
      triangulate_polygon(ctx, surface, cell, mesh->vertex + 3 * first[cell]);
    else
      triangulate_strip(&surface->strips, cell - polygons, mesh->vertex + 3 * first[cell]);
  return !failed(ctx);
}
