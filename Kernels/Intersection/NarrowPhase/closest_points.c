#include "Intersection/NarrowPhase/closest_points.h"
#include "Core/context.h"

#include <float.h>

static const int after[3] = {1, 2, 0};

/* NaN becomes 0. */
static double clamped(double fraction) { return lesser(greater(fraction, 0), 1); }

static void find_edges(const vec3 corner[3], vec3 edge[3], vec3 *squares) {
  for (int k = 0; k < 3; k++) {
    edge[k] = sub3(corner[after[k]], corner[k]);
    squares->at[k] = dot3(edge[k], edge[k]);
  }
}

/* Rounding tilts the cross product of a thin triangle's edges, so the tilt along it is removed. */
static inline vec3 normal_from(const vec3 edge[3], vec3 squares) {
  const vec3 normal = cross3(edge[0], edge[1]);
  if (64 * dot3(normal, normal) > squares.x * squares.y)
    return normal;
  const int k = largest_axis(squares);
  return add_scaled3(normal, -dot3(normal, edge[k]) / squares.at[k], edge[k]);
}

/* False if the foot of the perpendicular lies outside. */
static inline bool drop_onto(vec3 point, const vec3 corner[3], const vec3 edge[3], vec3 normal,
                             vec3 *offset) {
  for (int k = 0; k < 3; k++)
    if (!(dot3(cross3(edge[k], sub3(point, corner[k])), normal) > 0))
      return false;
  *offset = scale3(dot3(normal, sub3(corner[0], point)) / dot3(normal, normal), normal);
  return finite3(*offset);
}

vec3 offset_to_triangle(vec3 point, const placed_triangle *t) {
  vec3 edge[3], squares, best = {{0}};
  find_edges(t->corner, edge, &squares);
  if (drop_onto(point, t->corner, edge, normal_from(edge, squares), &best))
    return best;
  double least = INFINITY;
  for (int k = 0; k < 3; k++) {
    const vec3 start = sub3(t->corner[k], point),
               offset = add_scaled3(start, clamped(-dot3(start, edge[k]) / squares.at[k]), edge[k]);
    if (k == 0 || dot3(offset, offset) < least) {
      least = dot3(offset, offset);
      best = offset;
    }
  }
  return best;
}

/* Two triangles around a common origin, and the closest points so far. */
typedef struct couple {
  vec3 corner[2][3], edge[2][3], squares[2];
  vec3 from, offset;
  double least; /* squared */
} couple;

/* Cross products keep their digits where the edges are nearly parallel. */
static bool try_edges(couple *self, int i, int j) {
  const vec3 u = self->edge[0][i], v = self->edge[1][j], normal = cross3(u, v),
             between = sub3(self->corner[1][j], self->corner[0][i]);
  const double slope = dot3(u, v),
               guess = clamped(dot3(cross3(between, v), normal) / dot3(normal, normal)),
               t = clamped((guess * slope - dot3(between, v)) / self->squares[1].at[j]),
               s = clamped((t * slope + dot3(between, u)) / self->squares[0].at[i]);
  const vec3 offset = add_scaled3(add_scaled3(between, t, v), -s, u);
  if (!(dot3(offset, offset) < self->least))
    return false;
  self->least = dot3(offset, offset);
  self->from = add_scaled3(self->corner[0][i], s, u);
  self->offset = offset;
  return true;
}

static void try_faces(couple *self) {
  for (int side = 0; side < 2; side++) {
    const vec3 normal = normal_from(self->edge[side], self->squares[side]);
    for (int k = 0; k < 3; k++) {
      const vec3 point = self->corner[!side][k];
      vec3 offset;
      if (drop_onto(point, self->corner[side], self->edge[side], normal, &offset) &&
          dot3(offset, offset) < self->least) {
        self->least = dot3(offset, offset);
        self->from = side ? point : add3(point, offset);
        self->offset = side ? offset : scale3(-1, offset);
      }
    }
  }
}

/* The width of the empty slab across the offset, times the offset's length. */
static double slab_between(const couple *self) {
  double end = -INFINITY, start = INFINITY;
  for (int k = 0; k < 3; k++) {
    end = greater(end, dot3(self->offset, self->corner[0][k]));
    start = lesser(start, dot3(self->offset, self->corner[1][k]));
  }
  return start - end;
}

/* As in Larsen, Gottschalk, Lin and Manocha (1999), two points are the closest once the slab
 * between them is empty. */
closest_pair closest_points(const placed_triangle *a, const placed_triangle *b, double limit) {
  couple self;
  self.least = INFINITY;
  self.from = self.offset = make3(0, 0, 0);
  double size = 0;
  for (int side = 0; side < 2; side++) {
    for (int k = 0; k < 3; k++) {
      self.corner[side][k] = sub3((side ? b : a)->corner[k], a->corner[0]);
      size = greater(size, dot3(self.corner[side][k], self.corner[side][k]));
    }
    find_edges(self.corner[side], self.edge[side], &self.squares[side]);
  }
  const double noise = 8 * DBL_EPSILON * sqrt(size);
  bool settled = false, apart = false;
  for (int k = 0; k < 9 && !settled; k++)
    if (try_edges(&self, k % 3, (k + k / 3) % 3)) {
      const double length = sqrt(self.least), slab = slab_between(&self);
      apart |= slab > noise * length;
      settled = apart && (slab >= self.least - noise * length || slab > (limit + noise) * length);
    }
  if (!settled)
    try_faces(&self);
  const vec3 from = add3(a->corner[0], self.from);
  if (apart || slab_between(&self) > noise * sqrt(self.least) || !triangles_meet(a, b, false))
    return (closest_pair){sqrt(self.least), {from, add3(from, self.offset)}};
  segment lines[MOST_CROSSING_LINES];
  const vec3 common = crossing_lines(a, b, lines) > 0 ? lines[0].end[0] : from;
  return (closest_pair){0, {common, common}};
}
