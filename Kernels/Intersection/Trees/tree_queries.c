#include "Intersection/Trees/tree_queries.h"
#include "Geometry/predicates.h"

bool tree_reaches(const forest *trees, const tree_node *root, const tree_node *node,
                  double distance) {
  if (nodes_are_beyond(root, node, distance))
    return false;
  if (!root->split || (!root->fit && longest_side_of(&root->box) < longest_side_of(&node->box) / 2))
    return true;
  const tree_node *child = children_of(trees, root);
  return tree_reaches(trees, child, node, distance) ||
         tree_reaches(trees, child + 1, node, distance);
}

static bool visit_within(const forest *trees, const tree_node *node, const oriented_box *box,
                         const bounds *hull, double distance, place_visitor *visit, void *user) {
  if (squared_gap(&node->box, hull) > distance * distance)
    return true;
  if (node->fit || 2 * longest_side_of(&node->box) < longest_side_of(hull)) {
    const oriented_box own = box_of_node(node);
    if (boxes_are_beyond(box, &own, distance))
      return true;
  }
  for (int k = 0; k < (node->split ? 2 : node->count); k++)
    if (!(node->split
              ? visit_within(trees, children_of(trees, node) + k, box, hull, distance, visit, user)
              : visit(user, node->first + k)))
      return false;
  return true;
}

bool visit_near(const forest *trees, const tree_node *root, const oriented_box *box,
                double distance, place_visitor *visit, void *user) {
  const vec3 half = make3(radius_along(box, make3(1, 0, 0)), radius_along(box, make3(0, 1, 0)),
                          radius_along(box, make3(0, 0, 1)));
  return visit_within(trees, root, box, &(bounds){sub3(box->centre, half), add3(box->centre, half)},
                      distance, visit, user);
}

/* ---- A point ---- */

typedef struct point_query {
  const forest *trees;
  bounds point;
  double enough, least; /* squared */
  foot best;
  int64_t tried; /* triangles */
} point_query;

static void try_place(point_query *self, int32_t place) {
  const placed_triangle t = triangle_in(self->trees, place);
  const bounds box = bounds_of_placed(&t);
  if (squared_gap(&box, &self->point) >= self->least)
    return;
  const vec3 offset = offset_to_triangle(self->point.lower, &t);
  if (dot3(offset, offset) < self->least) {
    self->least = dot3(offset, offset);
    self->best = (foot){0, offset, place};
  }
}

static double squared_distance_to(const tree_node *node, const bounds *point) {
  const double plain = squared_gap(&node->box, point);
  if (!node->fit)
    return plain;
  const oriented_box *box = &node->fit->box;
  const vec3 within = along_axes(box->axis, sub3(point->lower, box->centre));
  return greater(
      plain, squared_gap(&(bounds){scale3(-1, box->half), box->half}, &(bounds){within, within}));
}

static void approach_point(point_query *self, const tree_node *node) {
  enum { PATIENCE = 64 };
  for (int k = 0; !node->split && k < node->count; k++, self->tried++)
    try_place(self, node->first + k);
  if (!node->split)
    return;
  const tree_node *child = children_of(self->trees, node);
  const double gap[2] = {squared_distance_to(child, &self->point),
                         squared_distance_to(child + 1, &self->point)};
  for (int turn = 0, k = gap[1] < gap[0]; turn < 2; turn++, k = !k)
    if ((self->tried > PATIENCE ? 1.002 : 1) * gap[k] < self->least && self->least > self->enough)
      approach_point(self, child + k);
}

foot nearest_to_point(const forest *trees, const tree_node *root, vec3 point, int32_t guess,
                      double enough) {
  point_query self = {trees, {point, point}, enough > 0 ? enough * enough : 0, .least = INFINITY};
  try_place(&self, guess);
  approach_point(&self, root);
  self.best.distance = sqrt(self.least);
  return self.best;
}

/* ---- A triangle ---- */

/* The way between the closest points so far rules out most of what boxes cannot. */
typedef struct triangle_query {
  const forest *trees;
  const placed_triangle *own;
  bounds hull;
  double size, noise, slack, limit;
  int leaves; /* of oriented nodes, visited */
  bool has_box;
  oriented_box box;
  closest_pair best;
  int32_t place;
  vec3 way;
  double front; /* of the triangle along the way, from its first corner */
} triangle_query;

static void set_way(triangle_query *self, vec3 way) {
  self->way = unit3(way);
  self->front = 0;
  for (int k = 1; k < 3; k++)
    self->front =
        greater(self->front, dot3(self->way, sub3(self->own->corner[k], self->own->corner[0])));
}

static void try_triangle(triangle_query *self, int32_t place, const placed_triangle *other,
                         double limit) {
  const closest_pair found = closest_points(self->own, other, limit);
  if (!(found.distance < self->best.distance))
    return;
  self->best = found;
  self->place = place;
  self->limit = lesser(self->limit, found.distance - self->noise);
  set_way(self, sub3(found.point[1], found.point[0]));
}

static double ahead_of(const triangle_query *self, vec3 point) {
  return dot3(self->way, sub3(point, self->own->corner[0])) - self->front;
}

static bool is_out_of_reach(triangle_query *self, const tree_node *node) {
  vec3 nearest;
  for (int axis = 0; axis < 3; axis++)
    nearest.at[axis] = (self->way.at[axis] > 0 ? node->box.lower : node->box.upper).at[axis];
  if (ahead_of(self, nearest) > self->limit)
    return true;
  if (!node->fit && longest_side_of(&node->box) > self->size)
    return false;
  if (!self->has_box)
    self->box = box_of_triangle(self->own);
  self->has_box = true;
  const oriented_box box = box_of_node(node);
  return ahead_of(self, box.centre) - radius_along(&box, self->way) > self->limit ||
         boxes_are_beyond(&self->box, &box, self->limit);
}

/* Along the other's normal, which is close to the way to it. */
static bool lies_beyond(const triangle_query *self, const placed_triangle *other) {
  const vec3 *corner = other->corner,
             normal = cross3(sub3(corner[1], corner[0]), sub3(corner[2], corner[0]));
  const double thickness = greater(fabs(dot3(normal, sub3(corner[1], corner[0]))),
                                   fabs(dot3(normal, sub3(corner[2], corner[0]))));
  double lowest = INFINITY, highest = -INFINITY;
  for (int k = 0; k < 3; k++) {
    const double height = dot3(normal, sub3(self->own->corner[k], corner[0]));
    lowest = lesser(lowest, height);
    highest = greater(highest, height);
  }
  const double gap = greater(greater(lowest, -highest) - thickness, 0);
  return gap * gap > self->limit * self->limit * dot3(normal, normal);
}

static void approach_leaf(triangle_query *self, const tree_node *node, int32_t tried) {
  enum { PATIENCE = 24 };
  if (node->fit && ++self->leaves == PATIENCE) {
    self->noise = self->slack + 64 * DBL_EPSILON * longest_side_of(&node->box);
    self->limit = lesser(self->limit, self->best.distance - self->noise);
  }
  for (int32_t place = node->first; place < node->first + node->count && self->limit >= 0;
       place++) {
    const placed_triangle t = triangle_in(self->trees, place);
    if (place == tried ||
        lesser(ahead_of(self, t.corner[0]),
               lesser(ahead_of(self, t.corner[1]), ahead_of(self, t.corner[2]))) > self->limit)
      continue;
    const bounds box = bounds_of_placed(&t);
    if (squared_gap(&box, &self->hull) <= self->limit * self->limit && !lies_beyond(self, &t))
      try_triangle(self, place, &t, self->limit);
  }
}

static void approach_triangle(triangle_query *self, const tree_node *node, int32_t tried) {
  if (!node->split) {
    approach_leaf(self, node, tried);
    return;
  }
  const tree_node *child = children_of(self->trees, node);
  const double gap[2] = {squared_gap(&child[0].box, &self->hull),
                         squared_gap(&child[1].box, &self->hull)};
  const bool second_first = gap[0] == gap[1] ? self->place >= node->split : gap[1] < gap[0];
  for (int turn = 0, k = second_first; turn < 2; turn++, k = !k)
    if (self->limit >= 0 && gap[k] <= self->limit * self->limit &&
        !is_out_of_reach(self, child + k))
      approach_triangle(self, child + k, tried);
}

/* Until there are closest points, the normal is the best way known. */
static void face_toward(triangle_query *self, vec3 point) {
  const vec3 *corner = self->own->corner,
             normal = cross3(sub3(corner[1], corner[0]), sub3(corner[2], corner[0]));
  set_way(self, scale3(dot3(normal, sub3(point, corner[0])) < 0 ? -1 : 1, normal));
}

closest_pair nearest_to_triangle(const forest *trees, const tree_node *root,
                                 const placed_triangle *t, double limit, double slack,
                                 int32_t *guess) {
  triangle_query self = {
      trees, t, bounds_of_placed(t), .best.distance = INFINITY, .place = *guess, .slack = slack};
  self.size = longest_side_of(&self.hull);
  self.noise = 4 * DBL_EPSILON * reach_of(&self.hull);
  self.limit = limit + self.noise;
  const placed_triangle first = triangle_in(trees, *guess);
  const bounds box = bounds_of_placed(&first);
  if (squared_gap(&box, &self.hull) > self.limit * self.limit || lies_beyond(&self, &first))
    face_toward(&self, centroid_of(&first));
  else
    try_triangle(&self, *guess, &first, self.limit);
  approach_triangle(&self, root, *guess);
  *guess = self.place;
  return self.best;
}

/* ---- A segment ---- */

typedef struct path_query {
  const forest *trees;
  segment path;
  vec3 step, per_step;
  place_visitor *visit;
  void *user;
} path_query;

static vec3 inverse_of(vec3 a) { return make3(1 / a.x, 1 / a.y, 1 / a.z); }

static bool passes(vec3 start, vec3 per_step, const bounds *box) {
  double enters = 0, leaves = 1;
  for (int axis = 0; axis < 3; axis++) {
    const double low = (box->lower.at[axis] - start.at[axis]) * per_step.at[axis],
                 high = (box->upper.at[axis] - start.at[axis]) * per_step.at[axis];
    enters = greater(lesser(low, high), enters);
    leaves = lesser(greater(low, high), leaves);
  }
  return enters <= leaves * (1 + 1e-12);
}

static bool pierce_place(const path_query *self, int32_t place) {
  const placed_triangle t = triangle_in(self->trees, place);
  const bounds box = bounds_of_placed(&t);
  const vec3 *end = self->path.end, *corner = t.corner;
  if (!passes(end[0], self->per_step, &box))
    return true;
  int seen = 0;
  for (int k = 0; k < 3; k++) {
    const int around = orientation(end, end + 1, corner + k, corner + (k + 1) % 3);
    if (around * seen < 0)
      return true;
    seen += around;
  }
  return orientation(corner, corner + 1, corner + 2, end) *
                 orientation(corner, corner + 1, corner + 2, end + 1) >=
             0 ||
         (abs(seen) == 3 && self->visit(self->user, place));
}

static bool pierce(const path_query *self, const tree_node *node) {
  if (!passes(self->path.end[0], self->per_step, &node->box))
    return true;
  const oriented_box *box = node->fit ? &node->fit->box : NULL;
  if (box && !passes(along_axes(box->axis, sub3(self->path.end[0], box->centre)),
                     inverse_of(along_axes(box->axis, self->step)),
                     &(bounds){scale3(-1, box->half), box->half}))
    return true;
  for (int k = 0; k < (node->split ? 2 : node->count); k++)
    if (!(node->split ? pierce(self, children_of(self->trees, node) + k)
                      : pierce_place(self, node->first + k)))
      return false;
  return true;
}

bool visit_pierced(const forest *trees, const tree_node *root, segment path, place_visitor *visit,
                   void *user) {
  const vec3 step = sub3(path.end[1], path.end[0]);
  return pierce(&(path_query){trees, path, step, inverse_of(step), visit, user}, root);
}
