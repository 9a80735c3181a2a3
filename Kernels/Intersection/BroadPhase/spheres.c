#include "Intersection/BroadPhase/spheres.h"
#include "Intersection/NarrowPhase/closest_points.h"

typedef struct member {
  const arete_boxes *block;
  int64_t index;
} member;

static inline member member_of(const box_set *set, int64_t id) {
  const int index = range_holding(set->block_start, set->block_count, id);
  return (member){&set->blocks[index], id - set->block_start[index]};
}

static inline double radius_of(member self) {
  return self.block->kind == ARETE_SPHERES_AT_POINTS
             ? size_at(&self.block->radii, self.block->radius, self.index)
             : 0;
}

/* The multiple of the period that is nearest to the offset. */
static inline vec3 laps_in(const box_set *set, vec3 offset) {
  vec3 laps = make3(0, 0, 0);
  for (int axis = 0; set->periodic && axis < 3; axis++) {
    const double period = set->period[axis];
    if (period > 0 && fabs(offset.at[axis]) > period / 2)
      laps.at[axis] = period * nearbyint(offset.at[axis] / period);
  }
  return laps;
}

static inline double safe_length(vec3 offset) {
  const double length = length3(offset);
  /* Beyond these the squares underflow or overflow. */
  return length > 1e-140 && length < 1e140 ? length : hypot(hypot(offset.x, offset.y), offset.z);
}

/* Never less than the distance to the triangle's bounds, by which the search goes. */
static double distance_to_triangle(const box_set *set, vec3 centre, placed_triangle t) {
  bounds box = empty_bounds();
  for (int k = 0; k < 3; k++)
    include_point(&box, t.corner[k] = sub3(t.corner[k], centre));
  const vec3 laps = laps_in(set, scale3(0.5, add3(box.lower, box.upper)));
  double size = 0, least = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double lower = box.lower.at[axis] - laps.at[axis],
                 upper = box.upper.at[axis] - laps.at[axis];
    size = greater(size, greater(-lower, upper));
    least = greater(least, greater(lower, -upper));
  }
  const double scale = size > 1e-30 && size < 1e30 ? 1 : ldexp(1, -(int)max64(ilogb(size), -1000));
  for (int k = 0; k < 3; k++)
    t.corner[k] = scale3(scale, sub3(t.corner[k], laps));
  return greater(length3(offset_to_triangle(make3(0, 0, 0), &t)) / scale, least);
}

static double distance_to_wall(const box_set *set, member sphere, member cell) {
  const arete_cells *cells = cell.block->cells;
  const vec3 centre = point_at(&sphere.block->points, sphere.index);
  double least = INFINITY;
  for (int64_t at = cell_start(cells, cell.index); at < cell_start(cells, cell.index + 1);
       at += 3) {
    placed_triangle t;
    for (int k = 0; k < 3; k++)
      t.corner[k] = point_at(&cell.block->points, cell_point(cells, at + k));
    least = lesser(least, distance_to_triangle(set, centre, t));
  }
  return least;
}

static inline double centre_distance(const box_set *set, member a, member b) {
  if (set->has_wall)
    return a.block->kind == ARETE_SPHERES_AT_POINTS ? distance_to_wall(set, a, b)
                                                    : distance_to_wall(set, b, a);
  const vec3 offset =
      sub3(point_at(&a.block->points, a.index), point_at(&b.block->points, b.index));
  return safe_length(sub3(offset, laps_in(set, offset)));
}

void test_spheres(const void *objects, const id_pair *pairs, int count, uint8_t *keep) {
  const box_set *set = objects;
  for (int i = 0; i < count; i++) {
    const member a = member_of(set, pairs[i].first), b = member_of(set, pairs[i].second);
    const double distance = centre_distance(set, a, b),
                 reach = (radius_of(a) + set->padding) + (radius_of(b) + set->padding);
    keep[i] = set->spheres_touch ? distance <= reach : distance < reach;
  }
}

static double gap_of(const box_set *set, id_pair pair) {
  const member a = member_of(set, pair.first), b = member_of(set, pair.second);
  return centre_distance(set, a, b) - (radius_of(a) + radius_of(b));
}

/* The usual case. What is no direct distance of ordinary size is left to gap_of. */
static inline __attribute__((always_inline)) void
measure_equal_spheres(const box_set *set, arete_type type, const id_pair *pairs, int64_t count,
                      double *restrict gaps) {
  enum { AHEAD = 64 };
  const arete_points points = {set->blocks->points.xyz, type, set->count};
  const char *xyz = points.xyz;
  const int64_t bytes = 3 * (int64_t)size_of_type(type);
  const double radii = 2 * set->blocks->radius;
  double longest = 1e140;
  for (int axis = 0; axis < 3; axis++)
    longest = set->period[axis] > 0 ? lesser(longest, set->period[axis] / 2) : longest;
  for (int64_t i = 0; i < count; i++) {
    const id_pair later = pairs[min64(i + AHEAD, count - 1)];
    __builtin_prefetch(xyz + later.first * bytes + bytes / 2);
    __builtin_prefetch(xyz + later.second * bytes + bytes / 2);
    const double distance =
        distance3(point_at(&points, pairs[i].first), point_at(&points, pairs[i].second));
    gaps[i] = distance > 1e-140 && distance < longest ? distance - radii : gap_of(set, pairs[i]);
  }
}

void measure_gaps(const box_set *set, const id_pair *pairs, int64_t count, double *gaps) {
  if (set->block_count > 1 || set->blocks->radii.data)
    for (int64_t i = 0; i < count; i++)
      gaps[i] = gap_of(set, pairs[i]);
  else if (set->blocks->points.type == ARETE_FLOAT32)
    measure_equal_spheres(set, ARETE_FLOAT32, pairs, count, gaps);
  else
    measure_equal_spheres(set, ARETE_FLOAT64, pairs, count, gaps);
}
