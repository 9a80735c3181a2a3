/* The least move that parts two triangles lies along a normal, or across an edge of each. */
#include "Intersection/Parts/penetration.h"
#include "Intersection/Trees/oriented_box.h"

static bool overlap_along(const placed_triangle pair[2], vec3 direction, double tolerance) {
  double lowest[2] = {INFINITY, INFINITY}, highest[2] = {-INFINITY, -INFINITY};
  for (int k = 0; k < 6; k++) {
    const double height = dot3(direction, pair[k / 3].corner[k % 3]);
    lowest[k / 3] = lesser(lowest[k / 3], height);
    highest[k / 3] = greater(highest[k / 3], height);
  }
  return lesser(highest[0] - lowest[1], highest[1] - lowest[0]) >= tolerance * length3(direction);
}

bool triangles_penetrate(placed_triangle a, placed_triangle b, double rounding) {
  const bounds boxes[2] = {bounds_of_placed(&a), bounds_of_placed(&b)};
  const double reach = greater(reach_of(boxes), reach_of(boxes + 1)),
               scale = ldexp(1, -(int)max64(ilogb(reach), -1000)),
               tolerance = 2 * rounding * (reach * scale);
  placed_triangle pair[2] = {a, b};
  vec3 edge[6], axes[2][3];
  for (int k = 0; k < 6; k++)
    pair[k / 3].corner[k % 3] =
        sub3(scale3(scale, pair[k / 3].corner[k % 3]), scale3(scale, a.corner[0]));
  for (int k = 0; k < 6; k++)
    edge[k] = sub3(pair[k / 3].corner[(k + 1) % 3], pair[k / 3].corner[k % 3]);
  bool pierce = true;
  for (int side = 0; side < 2; side++) {
    axes_of_triangle(&pair[side], axes[side]);
    pierce &= overlap_along(pair, axes[side][2], tolerance);
  }
  for (int k = 0; k < 9 && pierce; k++)
    pierce = overlap_along(pair, cross3(edge[k / 3], edge[3 + k % 3]), tolerance);
  bool together = dot3(axes[0][2], axes[1][2]) > 0.9999;
  for (int k = 0; k < 6 && together; k++)
    together = overlap_along(pair, cross3(edge[k], axes[k / 3][2]), tolerance);
  return pierce || together;
}
