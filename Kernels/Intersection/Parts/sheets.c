/* Open surfaces have no inside. Seen along a line that two of them share, each has wings, and they
 * cross if those take turns around the line. That holds also where the line runs along edges. */
#include "Intersection/Parts/assembly.h"

enum { MOST_WINGS = 8 };

typedef struct wing {
  double angle, doubt;
} wing;

typedef struct section {
  const assembly *all;
  vec3 origin, axis[3]; /* the first runs along the line */
  double tolerance, radius;
  int side, count[2];
  wing wings[2][MOST_WINGS];
} section;

static void add_wing(section *self, vec3 tip) {
  const double length = hypot(tip.y, tip.z);
  if (length > 4 * self->tolerance && self->count[self->side] < MOST_WINGS)
    self->wings[self->side][self->count[self->side]++] =
        (wing){atan2(tip.z, tip.y), 2 * self->tolerance / length};
}

/* Where the triangle passes through the section, in the section's axes. */
static bool trace_of(const section *self, const placed_triangle *t, vec3 end[2]) {
  int count = 0;
  for (int k = 0; k < 3; k++) {
    const vec3 from = along_axes(self->axis, sub3(t->corner[k], self->origin)),
               to = along_axes(self->axis, sub3(t->corner[(k + 1) % 3], self->origin));
    if ((from.x < 0) != (to.x < 0) && count < 2)
      end[count++] = add_scaled3(from, from.x / (from.x - to.x), sub3(to, from));
  }
  return count == 2;
}

static bool add_wings(void *user, int32_t place) {
  section *self = user;
  const placed_triangle t = triangle_in(&self->all->trees, place);
  vec3 end[2];
  if (length3(offset_to_triangle(self->origin, &t)) <= self->tolerance && trace_of(self, &t, end))
    for (int k = 0; k < 2; k++)
      add_wing(self, end[k]);
  return true;
}

/* Their tips lie on the circle of the section's radius. */
static bool add_long_wings(void *user, int32_t place) {
  section *self = user;
  const placed_triangle t = triangle_in(&self->all->trees, place);
  vec3 end[2];
  if (is_copy(self->all, place) || !trace_of(self, &t, end))
    return true;
  const vec3 way = unit3(sub3(end[1], end[0])),
             closest = add_scaled3(end[0], -dot3(end[0], way), way);
  const double room = self->radius * self->radius - dot3(closest, closest);
  for (int sign = -1; room > 0 && sign <= 1; sign += 2) {
    const double along = sign * sqrt(room);
    if (dot3(end[0], way) <= along && along < dot3(end[1], way))
      add_wing(self, add_scaled3(closest, along, way));
  }
  return true;
}

static double turn_between(wing from, wing to) {
  return to.angle - from.angle + (to.angle < from.angle ? 2 * PI : 0);
}

static bool are_distinct(wing a, wing b) {
  return PI - fabs(turn_between(a, b) - PI) > a.doubt + b.doubt;
}

static bool wings_take_turns(const section *self) {
  for (int i = 0; i < self->count[0]; i++)
    for (int j = 0; j < i; j++) {
      const wing from = self->wings[0][i], to = self->wings[0][j];
      bool seen[2] = {false, false};
      for (const wing *own = self->wings[1]; own < self->wings[1] + self->count[1]; own++)
        if (are_distinct(*own, from) && are_distinct(*own, to))
          seen[turn_between(from, *own) < turn_between(from, to)] = true;
      if (seen[0] && seen[1])
        return true;
    }
  return false;
}

typedef struct crossing_search {
  const assembly *all;
  const forest *trees;
  const tree_node *root[2];
  double tolerance;
  placed_triangle own;
  uint64_t lines; /* looked along so far */
} crossing_search;

/* Wings that are one triangle long may be too short to tell apart. Follows them outward, as long as
 * each sheet has two. */
static bool cross_farther_out(const crossing_search *self, section *across) {
  across->radius = 8 * self->tolerance;
  do {
    const vec3 half = make3(self->tolerance, across->radius, across->radius);
    const oriented_box disc =
        box_of_span(across->origin, across->axis, &(bounds){scale3(-1, half), half});
    for (across->side = 0; across->side < 2; across->side++) {
      across->count[across->side] = 0;
      visit_near(self->trees, self->root[across->side], &disc, 0, add_long_wings, across);
      if (across->count[across->side] != 2)
        return false;
    }
    across->radius *= 1.5;
  } while (!wings_take_turns(across));
  return true;
}

static bool stays_on_its_side(void *user, int32_t place) {
  crossing_search *self = user;
  const placed_triangle other = triangle_in(self->trees, place);
  segment lines[MOST_CROSSING_LINES];
  if (!triangles_meet(&self->own, &other, false) || crossing_lines(&self->own, &other, lines) != 1)
    return true;
  const vec3 *end = lines[0].end;
  section across = {self->all, scale3(0.5, add3(end[0], end[1])), .tolerance = self->tolerance};
  axes_of_triangle(&(placed_triangle){{end[0], end[1], end[1]}}, across.axis);
  const oriented_box box = box_of_bounds(&(bounds){across.origin, across.origin});
  for (; across.side < 2; across.side++)
    visit_near(self->trees, self->root[across.side], &box, self->tolerance, add_wings, &across);
  /* Sheets that lie together share countless lines, so ever fewer are followed. */
  const uint64_t line = self->lines++;
  return !wings_take_turns(&across) &&
         !((line & (line - 1)) == 0 && cross_farther_out(self, &across));
}

static bool crosses_below(context *ctx, crossing_search *self, const tree_node *node) {
  if (!tree_reaches(self->trees, self->root[1], node, 0) || !keep_going(ctx, 0))
    return false;
  if (node->split)
    return crosses_below(ctx, self, children_of(self->trees, node)) ||
           crosses_below(ctx, self, children_of(self->trees, node) + 1);
  for (int k = 0; k < node->count; k++) {
    self->own = triangle_in(self->trees, node->first + k);
    const oriented_box box = box_of_triangle(&self->own);
    if (!visit_near(self->trees, self->root[1], &box, 0, stays_on_its_side, self))
      return true;
  }
  return false;
}

bool sheets_cross(context *ctx, const assembly *all, const errand *task, int32_t own_part) {
  const tree_node *roots = all->trees.roots;
  crossing_search self = {
      all, &all->trees, {roots + own_part, roots + task->target}, .tolerance = task->tolerance};
  return crosses_below(ctx, &self, task->node);
}
