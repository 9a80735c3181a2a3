#include "Intersection/Trees/oriented_box.h"

/* Of any length that a double holds. */
static vec3 direction_of(vec3 a) {
  const double square = dot3(a, a);
  if (square > 1e-280 && square < 1e280)
    return scale3(1 / sqrt(square), a);
  const double size = largest_part(a);
  return size > 0 ? unit3(make3(a.x / size, a.y / size, a.z / size)) : a;
}

static vec3 without(vec3 a, vec3 unit) { return add_scaled3(a, -dot3(a, unit), unit); }

void complete_axes(vec3 toward, vec3 axis[3]) {
  vec3 across = without(direction_of(without(toward, axis[0])), axis[0]);
  if (!(dot3(across, across) > 0.25)) {
    across = make3(0, 0, 0);
    across.at[(largest_axis(axis[0]) + 1) % 3] = 1;
    across = without(across, axis[0]);
  }
  axis[1] = unit3(across);
  axis[2] = cross3(axis[0], axis[1]);
}

void axes_of_triangle(const placed_triangle *t, vec3 axis[3]) {
  vec3 edge[3], size;
  for (int k = 0; k < 3; k++) {
    edge[k] = sub3(t->corner[(k + 1) % 3], t->corner[k]);
    size.at[k] = dot3(edge[k], edge[k]);
  }
  const int longest = largest_axis(size);
  axis[0] = direction_of(edge[longest]);
  complete_axes(edge[(longest + 1) % 3], axis);
}

oriented_box box_of_span(vec3 origin, const vec3 axis[3], const bounds *span) {
  const double margin = DBL_EPSILON * (64 * reach_of(span) + 4 * largest_part(origin)) + DBL_MIN;
  oriented_box box = {.axis = {axis[0], axis[1], axis[2]}};
  for (int k = 0; k < 3; k++) {
    box.centre = add_scaled3(box.centre, (span->lower.at[k] + span->upper.at[k]) / 2, axis[k]);
    box.half.at[k] = (span->upper.at[k] - span->lower.at[k]) / 2 + margin;
  }
  box.centre = add3(box.centre, origin);
  return box;
}

oriented_box box_of_bounds(const bounds *box) {
  static const vec3 axis[3] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
  return box_of_span(box->lower, axis, &(bounds){.upper = sub3(box->upper, box->lower)});
}

oriented_box box_of_triangle(const placed_triangle *t) {
  vec3 axis[3];
  axes_of_triangle(t, axis);
  bounds span = {0};
  for (int k = 1; k < 3; k++)
    include_point(&span, along_axes(axis, sub3(t->corner[k], t->corner[0])));
  return box_of_span(t->corner[0], axis, &span);
}

static double squared_gap_along(const oriented_box *a, const oriented_box *b, vec3 offset) {
  double sum = 0;
  for (int k = 0; k < 3; k++) {
    const double gap =
        greater(fabs(dot3(offset, a->axis[k])) - a->half.at[k] - radius_along(b, a->axis[k]), 0);
    sum += gap * gap;
  }
  return sum;
}

/* Seven of the fifteen separating axes of Gottschalk, Lin and Manocha (1996). */
bool boxes_are_beyond(const oriented_box *a, const oriented_box *b, double distance) {
  const vec3 offset = sub3(b->centre, a->centre);
  if (squared_gap_along(a, b, offset) > distance * distance ||
      squared_gap_along(b, a, offset) > distance * distance)
    return true;
  const vec3 across = unit3(cross3(a->axis[0], b->axis[0]));
  return fabs(dot3(offset, across)) - radius_along(a, across) - radius_along(b, across) > distance;
}
