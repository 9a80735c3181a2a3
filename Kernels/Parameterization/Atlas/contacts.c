#include "Parameterization/Atlas/contacts.h"
#include "Geometry/predicates.h"

typedef struct rectangle {
  uv_pair lower, upper;
} rectangle;

/* Edges that follow each other lie close, so halving their list makes a good tree. */
typedef struct edge_tree {
  const triangle_mesh *mesh;
  const uv_pair *place;
  const int32_t *edges;
  rectangle *nodes; /* node n has the children 2 n and 2 n + 1 */
  int64_t first_leaf;
  double gap;
  contact *marks;
  bool found;
} edge_tree;

int orientation2(uv_pair a, uv_pair b, uv_pair c) {
  const vec3 p[3] = {make3(a.u, a.v, 0), make3(b.u, b.v, 0), make3(c.u, c.v, 0)};
  return orientation_along(2, &p[0], &p[1], &p[2]);
}

static bool is_near(uv_pair a, uv_pair b, uv_pair p, double gap) {
  const uv_pair along = sub2(b, a), offset = sub2(p, a);
  const double share = lesser(greater(dot2(along, offset) / (dot2(along, along) + 1e-300), 0), 1);
  const uv_pair rest = add_scaled2(offset, -share, along);
  return dot2(rest, rest) < gap * gap;
}

static bool is_same(uv_pair a, uv_pair b) { return a.u == b.u && a.v == b.v; }

/* Whether the way from a border edge's start to a point leads into the triangles around it. */
static bool enters_fan(const edge_tree *self, int32_t edge, uv_pair towards) {
  const int32_t *vertex = self->mesh->vertex;
  const uv_pair centre = self->place[vertex[edge]];
  for (; edge >= 0; edge = self->mesh->twin[previous_corner(edge)])
    if (orientation2(centre, self->place[vertex[next_corner(edge)]], towards) >= 0 &&
        orientation2(centre, self->place[vertex[previous_corner(edge)]], towards) < 0)
      return true;
  return false;
}

/* Two vertices in one place may touch, but their fans may not overlap. */
static bool fans_overlap(const edge_tree *self, int32_t first, int32_t second,
                         const int32_t ends[4]) {
  return is_same(self->place[ends[0]], self->place[ends[2]]) &&
         (enters_fan(self, first, self->place[ends[3]]) ||
          enters_fan(self, second, self->place[ends[1]]));
}

/* Their boxes meet. */
static bool edges_meet(const edge_tree *self, const int32_t ends[4]) {
  const uv_pair p[4] = {self->place[ends[0]], self->place[ends[1]], self->place[ends[2]],
                        self->place[ends[3]]};
  for (int k = 0; k < 4; k++) {
    const int a = k / 2, b = 2 + k % 2;
    if (self->gap > 0 ? ends[a] == ends[b] : is_same(p[a], p[b]))
      return dot2(sub2(p[a ^ 1], p[a]), sub2(p[b ^ 1], p[b])) > 0 &&
             orientation2(p[a], p[a ^ 1], p[b ^ 1]) == 0;
  }
  for (int k = 0; k < 4 && self->gap > 0; k++)
    if (is_near(p[k & 2], p[(k & 2) + 1], p[k ^ 2], self->gap))
      return true;
  return orientation2(p[0], p[1], p[2]) * orientation2(p[0], p[1], p[3]) <= 0 &&
         orientation2(p[2], p[3], p[0]) * orientation2(p[2], p[3], p[1]) <= 0;
}

static void collide(edge_tree *self, int64_t a, int64_t b) {
  const rectangle p = self->nodes[a], q = self->nodes[b];
  if ((self->found && !self->marks) || p.lower.u > q.upper.u + self->gap ||
      q.lower.u > p.upper.u + self->gap || p.lower.v > q.upper.v + self->gap ||
      q.lower.v > p.upper.v + self->gap)
    return;
  if (a < self->first_leaf) {
    for (int k = 0; k < 4; k++)
      if (2 * a + k / 2 <= 2 * b + k % 2)
        collide(self, 2 * a + k / 2, 2 * b + k % 2);
    return;
  }
  const int32_t first = self->edges[a - self->first_leaf],
                second = self->edges[b - self->first_leaf], *vertex = self->mesh->vertex;
  const int32_t ends[4] = {vertex[first], vertex[next_corner(first)], vertex[second],
                           vertex[next_corner(second)]};
  if (a == b || !(edges_meet(self, ends) || fans_overlap(self, first, second, ends)))
    return;
  self->found = true;
  if (!self->marks)
    return;
  bool is_left[4];
  for (int k = 0; k < 4; k++)
    is_left[k] = orientation2(self->place[ends[~k & 2]], self->place[ends[(~k & 2) + 1]],
                              self->place[ends[k]]) > 0;
  const bool cross = is_left[0] != is_left[1] && is_left[2] != is_left[3];
  for (int k = 0; k < 4; k += 2) {
    contact *own = &self->marks[(k ? b : a) - self->first_leaf];
    *own = (contact){true, own->entered + (cross ? is_left[k + 1] - is_left[k] : 0)};
  }
}

bool find_contacts(context *ctx, const triangle_mesh *mesh, const uv_pair *place,
                   const int32_t *edges, int32_t count, double gap, contact *marks) {
  edge_tree tree = {mesh, place, edges, .first_leaf = 1, .gap = gap, .marks = marks};
  while (tree.first_leaf < count)
    tree.first_leaf *= 2;
  rectangle *nodes = tree.nodes = NEW(ctx, rectangle, 2 * tree.first_leaf);
  if (!nodes)
    return false;
  for (int64_t i = 0; i < tree.first_leaf; i++)
    nodes[tree.first_leaf + i] = (rectangle){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (int32_t i = 0; i < count; i++) {
    const uv_pair a = place[mesh->vertex[edges[i]]], b = place[mesh->vertex[next_corner(edges[i])]];
    nodes[tree.first_leaf + i] = (rectangle){lower_of(a, b), upper_of(a, b)};
  }
  for (int64_t n = tree.first_leaf - 1; n > 0; n--)
    nodes[n] = (rectangle){lower_of(nodes[2 * n].lower, nodes[2 * n + 1].lower),
                           upper_of(nodes[2 * n].upper, nodes[2 * n + 1].upper)};
  collide(&tree, 1, 1);
  release(ctx, nodes);
  return tree.found;
}

double enclosed_area(const triangle_mesh *mesh, const uv_pair *place, const int32_t *loop,
                     int32_t count) {
  const uv_pair origin = place[mesh->vertex[loop[0]]];
  double sum = 0;
  for (int32_t i = 1; i + 1 < count; i++)
    sum += cross2(sub2(place[mesh->vertex[loop[i]]], origin),
                  sub2(place[mesh->vertex[loop[i + 1]]], origin));
  return sum / 2;
}
