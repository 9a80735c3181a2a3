#include "Geometry/inside.h"

typedef struct line {
  const enclosure *solid;
  vec3 point;
  int axis, ahead, total; /* sums of signed crossings */
} line;

static void add_crossing(void *user, int32_t triangle) {
  line *self = user;
  double depth = 0;
  const int sign =
      cross_triangle(self->solid->tree.mesh, triangle, self->point, self->axis, &depth) *
      (1 - 2 * self->solid->inward[triangle]);
  self->ahead += depth > self->point.at[self->axis] ? sign : 0;
  self->total += sign;
}

/* A whole line leaves the solid as often as it enters, unless it has slipped through a hole. A
 * one-sided surface has no outward, and leaves the parity. */
int winding_number(const enclosure *self, vec3 point) {
  for (int axis = 2;; axis--) {
    line through = {self, point, axis, 0, 0};
    bounds ray = ray_from(point, axis);
    ray.lower.at[axis] = self->has_holes ? -INFINITY : point.at[axis];
    visit_triangles(&self->tree, ray, add_crossing, &through);
    if (!self->has_holes || through.total == 0)
      return through.ahead;
    if (axis == 0)
      return through.ahead & 1;
  }
}
