/* Convex polygons in space, and their clipping by planes (Sutherland and Hodgman, 1974). */
#ifndef ARETE_POLYGON_H
#define ARETE_POLYGON_H

#include "Core/memory.h"
#include "Core/views.h"

#include <string.h>

enum { MOST_CORNERS = 64 };

/* Only the first `count` corners are set, so neither initialise nor copy one whole. */
typedef struct polygon {
  int count;
  vec3 corner[MOST_CORNERS];
} polygon;

/* The front is where the unit normal points. */
typedef struct plane {
  vec3 normal;
  double offset;
} plane;

static inline plane plane_through(vec3 point, vec3 normal) {
  return (plane){normal, dot3(normal, point)};
}
static inline plane reversed_plane(plane p) { return (plane){scale3(-1, p.normal), -p.offset}; }
static inline double height_above(plane p, vec3 point) { return dot3(p.normal, point) - p.offset; }

/* Its front is outside. The sides go in the order -x, +x, -y, and so on. */
static inline plane side_of_box(const bounds *box, int side) {
  vec3 normal = {0};
  normal.at[side / 2] = side % 2 ? 1 : -1;
  return plane_through(side % 2 ? box->upper : box->lower, normal);
}

/* Along the axis on which it is furthest; 0 within. */
static inline double distance_to_box(const bounds *box, vec3 point) {
  double away = 0;
  for (int axis = 0; axis < 3; axis++)
    away = greater(
        away, greater(box->lower.at[axis] - point.at[axis], point.at[axis] - box->upper.at[axis]));
  return away;
}

static inline void set_polygon(polygon *self, const vec3 *corner, int count) {
  self->count = count;
  memcpy(self->corner, corner, (size_t)count * sizeof *corner);
}

static inline void add_corner(polygon *self, vec3 corner) {
  if (self->count < MOST_CORNERS)
    self->corner[self->count++] = corner;
}

/* The least and the greatest height. */
static inline void find_heights(const vec3 *corner, int count, plane cut, double range[2]) {
  range[0] = INFINITY;
  range[1] = -INFINITY;
  for (int i = 0; i < count; i++) {
    const double height = height_above(cut, corner[i]);
    range[0] = lesser(range[0], height);
    range[1] = greater(range[1], height);
  }
}

/* The back, then the front. */
static inline void split_polygon(const vec3 *corner, int count, plane cut, polygon parts[2]) {
  parts[0].count = parts[1].count = 0;
  vec3 a = corner[count - 1];
  double from = height_above(cut, a);
  for (int i = 0; i < count; i++) {
    const double to = height_above(cut, corner[i]);
    if ((from > 0) != (to > 0)) {
      const vec3 crossing = add_scaled3(a, from / (from - to), sub3(corner[i], a));
      add_corner(&parts[0], crossing);
      add_corner(&parts[1], crossing);
    }
    add_corner(&parts[to > 0], a = corner[i]);
    from = to;
  }
}

/* Keeps what lies behind the plane, and returns whether there is any. */
static inline bool clip_polygon(polygon *self, plane cut) {
  double range[2];
  polygon parts[2];
  find_heights(self->corner, self->count, cut, range);
  if (range[1] > 0 && range[0] < 0) {
    split_polygon(self->corner, self->count, cut, parts);
    set_polygon(self, parts[0].corner, parts[0].count);
  } else if (range[1] > 0) {
    self->count = 0;
  }
  return self->count >= 3;
}

static inline bool clip_to_box(polygon *self, const bounds *box) {
  for (int side = 0; side < 6 && clip_polygon(self, side_of_box(box, side));)
    side++;
  return self->count >= 3;
}

static inline vec3 any_perpendicular(vec3 normal) {
  vec3 other = {0};
  other.at[(largest_axis(normal) + 1) % 3] = 1;
  return unit3(cross3(normal, other));
}

/* A square in the plane that covers the box, wound about the normal. */
static inline void cover_box(plane p, const bounds *box, polygon *square) {
  const vec3 middle = scale3(0.5, add3(box->lower, box->upper)),
             centre = add_scaled3(middle, -height_above(p, middle), p.normal),
             u = scale3(distance3(box->lower, box->upper), any_perpendicular(p.normal)),
             v = cross3(p.normal, u);
  set_polygon(square, (vec3[]){add3(centre, u), add3(centre, v), sub3(centre, u), sub3(centre, v)},
              4);
}

/* Wound about the outward normal. */
static inline void face_of_box(const bounds *box, int side, polygon *face) {
  const int axis = side / 2, u = (axis + 2 - side % 2) % 3, v = 3 - axis - u;
  face->count = 4;
  for (int k = 0; k < 4; k++) {
    face->corner[k].at[axis] = (side % 2 ? box->upper : box->lower).at[axis];
    face->corner[k].at[u] = (k == 1 || k == 2 ? box->upper : box->lower).at[u];
    face->corner[k].at[v] = (k >= 2 ? box->upper : box->lower).at[v];
  }
}

/* The normal, as long as the area. */
static inline vec3 area_vector_of(const vec3 *corner, int count) {
  vec3 sum = {0};
  for (int i = 2; i < count; i++)
    sum = add3(sum, cross3(sub3(corner[i - 1], corner[0]), sub3(corner[i], corner[0])));
  return scale3(0.5, sum);
}

static inline double area_of(const vec3 *corner, int count) {
  return length3(area_vector_of(corner, count));
}

static inline double perimeter_of(const vec3 *corner, int count) {
  double sum = 0;
  for (int i = 0, before = count - 1; i < count; before = i++)
    sum += distance3(corner[before], corner[i]);
  return sum;
}

/* Of the corners. */
static inline vec3 mean_of(const vec3 *corner, int count) {
  vec3 sum = {0};
  for (int i = 0; i < count; i++)
    sum = add3(sum, corner[i]);
  return scale3(1.0 / count, sum);
}

static inline bool is_wider_than(const vec3 *corner, int count, double width) {
  return 2 * area_of(corner, count) > width * perimeter_of(corner, count);
}

/* Many polygons, each with two numbers of the user's. Start from all zeros. */
typedef struct polygon_list {
  list entries, corners;
} polygon_list;

typedef struct listed_polygon {
  int32_t first, count, tag[2];
} listed_polygon;

static inline listed_polygon *polygon_at(const polygon_list *self, int64_t index) {
  return (listed_polygon *)self->entries.items + index;
}

static inline vec3 *corners_of(const polygon_list *self, const listed_polygon *entry) {
  return (vec3 *)self->corners.items + entry->first;
}

/* The corners must not lie in the list. */
static inline void append_polygon(context *ctx, polygon_list *self, const vec3 *corner, int count,
                                  int32_t first_tag, int32_t second_tag) {
  vec3 *copy = count < 3 ? NULL : APPEND(ctx, &self->corners, vec3, count);
  listed_polygon *entry = copy ? APPEND(ctx, &self->entries, listed_polygon, 1) : NULL;
  if (!entry)
    return;
  memcpy(copy, corner, (size_t)count * sizeof *corner);
  *entry = (listed_polygon){(int32_t)(self->corners.count - count), count, {first_tag, second_tag}};
}

static inline void clear_polygons(polygon_list *self) {
  self->entries.count = self->corners.count = 0;
}

#endif
