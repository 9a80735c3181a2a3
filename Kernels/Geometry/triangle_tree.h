/* A bounding volume hierarchy over a mesh's triangles, and the rays that it serves. */
#ifndef ARETE_TRIANGLE_TREE_H
#define ARETE_TRIANGLE_TREE_H

#include "Geometry/triangle_mesh.h"

/* Node 1 is the root, and node n has the children 2 n and 2 n + 1. */
typedef struct triangle_tree {
  const triangle_mesh *mesh;
  uint64_t *order; /* a triangle is the low half of a word */
  int64_t first_leaf;
  bounds *box;
} triangle_tree;

bool build_triangle_tree(context *ctx, const triangle_mesh *mesh, triangle_tree *self);

/* Visits at least the triangles whose bounds meet the box, and none that has collapsed. */
typedef void triangle_visitor(void *user, int32_t triangle);
void visit_triangles(const triangle_tree *self, bounds box, triangle_visitor *visit, void *user);

static inline bounds bounds_of_triangle(const triangle_mesh *mesh, int64_t triangle) {
  bounds box = empty_bounds();
  for (int k = 0; k < 3; k++)
    include_point(&box, corner_position(mesh, 3 * triangle + k));
  return box;
}

/* Which side of the edge a ray along z passes. Both triangles on an edge compute the same number,
 * and a ray exactly on it goes to one of them. */
static inline double edge_side(vec3 a, vec3 b, double x, double y, bool *left) {
  const bool reversed = a.x > b.x || (a.x == b.x && a.y > b.y);
  const vec3 from = reversed ? b : a, to = reversed ? a : b;
  const double side = (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
  *left = (side >= 0) != reversed;
  return reversed ? -side : side;
}

/* 0 if the line along z through (x, y) misses the triangle. Else the sign of the normal's z. */
static inline int cross_along_z(const vec3 corner[3], double x, double y, double *z) {
  bool left[3];
  double total = 0, depth = 0;
  for (int k = 0; k < 3; k++) {
    const double weight = edge_side(corner[(k + 1) % 3], corner[(k + 2) % 3], x, y, &left[k]);
    total += weight;
    depth += weight * corner[k].z;
  }
  if (left[0] != left[1] || left[1] != left[2] || total == 0)
    return 0;
  *z = depth / total;
  return left[0] ? 1 : -1;
}

/* The same for a line along any axis. */
static inline int cross_triangle(const triangle_mesh *mesh, int64_t triangle, vec3 point, int axis,
                                 double *depth) {
  const int x = (axis + 1) % 3, y = (axis + 2) % 3;
  vec3 corner[3];
  for (int k = 0; k < 3; k++) {
    const vec3 p = corner_position(mesh, 3 * triangle + k);
    corner[k] = make3(p.at[x], p.at[y], p.at[axis]);
  }
  return cross_along_z(corner, point.at[x], point.at[y], depth);
}

static inline bounds ray_from(vec3 point, int axis) {
  bounds ray = {point, point};
  ray.upper.at[axis] = INFINITY;
  return ray;
}

#endif
