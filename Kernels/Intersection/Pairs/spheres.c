#include "Intersection/Pairs/spheres.h"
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

/* From the point `laps`, unless `best` is less. Never less than the distance to the triangle's
 * bounds, by which the search goes. */
static inline double distance_to_image(placed_triangle t, bounds box, vec3 laps, double best) {
  double size = 0, least = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double lower = box.lower.at[axis] - laps.at[axis],
                 upper = box.upper.at[axis] - laps.at[axis];
    size = greater(size, greater(-lower, upper));
    least = greater(least, greater(lower, -upper));
  }
  if (least >= best)
    return best;
  const double scale = size > 1e-30 && size < 1e30 ? 1 : ldexp(1, -(int)max64(ilogb(size), -1000));
  for (int k = 0; k < 3; k++)
    t.corner[k] = scale3(scale, sub3(t.corner[k], laps));
  return lesser(best, greater(length3(offset_to_triangle(make3(0, 0, 0), &t)) / scale, least));
}

/* The nearest image of the centre lies within half a period of the triangle's bounds. */
static double distance_to_triangle(const box_set *set, vec3 centre, placed_triangle t,
                                   double best) {
  bounds box = empty_bounds();
  for (int k = 0; k < 3; k++)
    include_point(&box, t.corner[k] = sub3(t.corner[k], centre));
  const double *period = set->period;
  bool reaches_around = false;
  for (int axis = 0; set->periodic && axis < 3; axis++)
    reaches_around |=
        period[axis] > 0 && greater(-box.lower.at[axis], box.upper.at[axis]) > period[axis] / 2;
  if (!reaches_around)
    return distance_to_image(t, box, make3(0, 0, 0), best);
  double first[3] = {0}, more[3] = {0};
  for (int axis = 0; axis < 3; axis++)
    if (period[axis] > 0) {
      first[axis] = ceil(box.lower.at[axis] / period[axis] - 0.5);
      more[axis] = floor(box.upper.at[axis] / period[axis] + 0.5) - first[axis];
    }
  for (int z = 0; z <= more[2]; z++)
    for (int y = 0; y <= more[1]; y++)
      for (int x = 0; x <= more[0]; x++) {
        const vec3 laps = make3(period[0] * (first[0] + x), period[1] * (first[1] + y),
                                period[2] * (first[2] + z));
        best = distance_to_image(t, box, laps, best);
      }
  return best;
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
    least = distance_to_triangle(set, centre, t, least);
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

static inline __attribute__((always_inline)) void prefetch_point(const arete_points *points,
                                                                 int64_t index) {
  const int64_t bytes = 3 * (int64_t)size_of_type(points->type);
  __builtin_prefetch((const char *)points->xyz + index * bytes);
  __builtin_prefetch((const char *)points->xyz + (index + 1) * bytes - 1);
}

enum { AHEAD = 32 };

static inline __attribute__((always_inline)) void look_ahead(const box_set *set,
                                                             const id_pair *pairs, int64_t left) {
  if (set->block_count == 1 && left > AHEAD) {
    prefetch_point(&set->blocks->points, pairs[AHEAD].first);
    prefetch_point(&set->blocks->points, pairs[AHEAD].second);
  }
}

void test_spheres(const void *objects, const id_pair *pairs, int count, uint8_t *keep) {
  const box_set *set = objects;
  for (int i = 0; i < count; i++) {
    look_ahead(set, pairs + i, count - i);
    const member a = member_of(set, pairs[i].first), b = member_of(set, pairs[i].second);
    const double distance = centre_distance(set, a, b),
                 reach = (radius_of(a) + set->padding) + (radius_of(b) + set->padding);
    keep[i] = set->spheres_touch ? distance <= reach : distance < reach;
  }
}

void measure_gaps(const box_set *set, const id_pair *pairs, int64_t count, double *gaps) {
  for (int64_t i = 0; i < count; i++) {
    look_ahead(set, pairs + i, count - i);
    const member a = member_of(set, pairs[i].first), b = member_of(set, pairs[i].second);
    gaps[i] = centre_distance(set, a, b) - (radius_of(a) + radius_of(b));
  }
}

void fetch_centres(const arete_points *points, const int32_t *ids, int32_t count, vec3 *centres) {
  const arete_points own = *points;
  for (int32_t i = 0; i < count; i++) {
    prefetch_point(&own, ids[min64(i + AHEAD, count - 1)]);
    centres[i] = point_at(&own, ids[i]);
  }
}

void expand_hits(const int32_t *ids, const vec3 *centres, double radius, const int32_t *hits,
                 int count, id_pair *restrict pairs, double *restrict gaps) {
  double squares[NARROW_BATCH];
  for (int i = 0; i < count; i++) {
    const id_pair at = positions_in_hit(hits[i]);
    const vec3 offset = sub3(centres[at.first], centres[at.second]);
    __builtin_prefetch(gaps + i, 1);
    squares[i] = dot3(offset, offset);
    pairs[i] = pair_in_column(ids, hits[i]);
  }
  /* In a loop of their own, the roots are taken a vector at a time. */
  for (int i = 0; i < count; i++)
    gaps[i] = sqrt(squares[i]) - (radius + radius);
}
