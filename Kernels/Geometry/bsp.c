#include "Geometry/bsp.h"

enum { FEW = 6, SAMPLES = 12 };

void visit_leaves(const bsp_node *nodes, int32_t link, const vec3 *corner, int count,
                  leaf_visitor *visit, void *user) {
  while (link >= 0) {
    double range[2];
    find_heights(corner, count, nodes[link].cut, range);
    if (range[0] < 0 && range[1] > 0) {
      polygon parts[2];
      split_polygon(corner, count, nodes[link].cut, parts);
      for (int side = 0; side < 2; side++)
        visit_leaves(nodes, nodes[link].child[side], parts[side].corner, parts[side].count, visit,
                     user);
      return;
    }
    link = nodes[link].child[range[1] > 0];
  }
  visit(user, leaf_label(link), corner, count);
}

static void search_leaves(const bsp_node *nodes, int32_t link, vec3 point, double distance,
                          double *reach, int32_t *found) {
  while (link >= 0 && distance < *reach) {
    const double height = height_above(nodes[link].cut, point);
    search_leaves(nodes, nodes[link].child[height > 0], point, distance, reach, found);
    distance = greater(distance, fabs(height));
    link = nodes[link].child[height <= 0];
  }
  if (distance < *reach && leaf_label(link) >= 0) {
    *reach = distance;
    *found = leaf_label(link);
  }
}

int32_t find_nearest_leaf(const bsp *self, vec3 point, double *reach) {
  int32_t found = -1;
  search_leaves(self->nodes, self->root, point, 0, reach, &found);
  return found;
}

/* The polygons [first, end) of the stack. */
typedef struct span {
  int64_t first, end;
} span;

enum { BEHIND = 1, IN_FRONT = 2 };

/* A polygon that lies in the plane, to rounding, is on neither side. */
static int sides_of(const box_cutter *self, int64_t index, plane cut) {
  const listed_polygon *entry = polygon_at(&self->stack, index);
  double range[2];
  find_heights(corners_of(&self->stack, entry), entry->count, cut, range);
  return (range[0] < -self->tolerance ? BEHIND : 0) | (range[1] > self->tolerance ? IN_FRONT : 0);
}

/* The share of some polygons that the fuller side gets, and a little for those on both. */
static double rate_plane(const box_cutter *self, span all, int64_t step, plane cut) {
  int counts[4] = {0}, total = 0;
  for (int64_t at = all.first; at < all.end; at += step, total++)
    counts[sides_of(self, at, cut)]++;
  return ((double)max64(counts[BEHIND], counts[IN_FRONT]) + 1.25 * counts[BEHIND | IN_FRONT]) /
         total;
}

static plane plane_of(const box_cutter *self, int64_t index) {
  const triangle_mesh *mesh = self->solid->tree.mesh;
  const listed_polygon *entry = polygon_at(&self->stack, index);
  return plane_through(corners_of(&self->stack, entry)[0], unit3(area_vector(mesh, entry->tag[0])));
}

/* At right angles to a polygon, through its longest edge. It parts the strips of a cylinder. */
static plane plane_along(const box_cutter *self, int64_t index) {
  const listed_polygon *entry = polygon_at(&self->stack, index);
  const vec3 *corner = corners_of(&self->stack, entry);
  vec3 longest = {0}, from = corner[0];
  for (int i = 0, before = entry->count - 1; i < entry->count; before = i++) {
    const vec3 edge = sub3(corner[i], corner[before]);
    if (dot3(edge, edge) > dot3(longest, longest)) {
      longest = edge;
      from = corner[i];
    }
  }
  return plane_through(from, unit3(cross3(plane_of(self, index).normal, longest)));
}

/* A polygon's own plane leaves all of a convex patch on one side, so other planes halve that. Sets
 * the polygon that the plane is of, or -1. */
static plane choose_plane(const box_cutter *self, span all, int64_t *own) {
  const int64_t step = divide_up(all.end - all.first, SAMPLES);
  bounds means = empty_bounds();
  double largest = -1;
  for (int64_t at = all.first; at < all.end; at += step) {
    const listed_polygon *entry = polygon_at(&self->stack, at);
    const double area = area_of(corners_of(&self->stack, entry), entry->count);
    include_point(&means, mean_of(corners_of(&self->stack, entry), entry->count));
    *own = area > largest ? at : *own;
    largest = greater(largest, area);
  }
  plane best = plane_of(self, *own);
  if (all.end - all.first <= FEW)
    return best;
  const plane of_largest = best;
  const double own_rate = rate_plane(self, all, step, best);
  double least = lesser(own_rate, 0.85);
  for (int k = 0; k < 4 && least > 0.65; k++) {
    vec3 normal = {0};
    normal.at[largest_axis(sub3(means.upper, means.lower))] = 1;
    const plane tried = k == 0 ? plane_through(scale3(0.5, add3(means.lower, means.upper)), normal)
                               : plane_along(self, all.first + (all.end - all.first) * k / 4);
    const double rate = length3(tried.normal) > 0 ? rate_plane(self, all, step, tried) : 1;
    best = rate < least ? tried : best;
    least = lesser(least, rate);
  }
  if (least >= lesser(own_rate, 0.85))
    return of_largest;
  *own = -1;
  return best;
}

/* Puts the polygons on one side onto the stack. Those that are not cut keep their corners. */
static span gather_side(box_cutter *self, span all, plane cut, int side) {
  polygon_list *stack = &self->stack;
  const int64_t first = stack->entries.count;
  for (int64_t at = all.first; at < all.end; at++) {
    const listed_polygon entry = *polygon_at(stack, at);
    listed_polygon *same =
        entry.tag[1] == 1 << side ? APPEND(self->ctx, &stack->entries, listed_polygon, 1) : NULL;
    polygon parts[2];
    if (same)
      *same = entry;
    if (entry.tag[1] != (BEHIND | IN_FRONT))
      continue;
    split_polygon(corners_of(stack, &entry), entry.count, cut, parts);
    append_polygon(self->ctx, stack, parts[side].corner, parts[side].count, entry.tag[0], 0);
  }
  return (span){first, stack->entries.count};
}

typedef struct portal_walk {
  box_cutter *cutter;
  int32_t front, behind; /* a link, and a leaf */
} portal_walk;

static void add_portal(void *user, int32_t label, const vec3 *corner, int count) {
  const portal_walk *walk = user;
  append_polygon(walk->cutter->ctx, &walk->cutter->portals, corner, count, walk->behind, label);
}

static void find_front_leaves(void *user, int32_t label, const vec3 *corner, int count) {
  portal_walk *walk = user;
  walk->behind = label;
  visit_leaves(walk->cutter->whole_nodes.items, walk->front, corner, count, add_portal, walk);
}

/* The path holds the planes that bound the node's region, facing outward. */
static void add_portals(box_cutter *self, bsp_node node) {
  polygon section;
  cover_box(node.cut, &self->box, &section);
  for (int64_t k = self->path.count - 1; k >= 0; k--)
    if (!clip_polygon(&section, ((const plane *)self->path.items)[k]))
      return;
  if (clip_to_box(&section, &self->box))
    visit_leaves(self->whole_nodes.items, node.child[0], section.corner, section.count,
                 find_front_leaves, &(portal_walk){self, node.child[1], 0});
}

static int32_t partition(box_cutter *self, span all, int32_t *leaf_count) {
  if (all.first == all.end ||
      (all.end - all.first > 256 ? !keep_going(self->ctx, 0) : failed(self->ctx)))
    return leaf_link((*leaf_count)++);
  int64_t own = -1;
  bsp_node node = {choose_plane(self, all, &own), {0, 0}};
  for (int64_t at = all.first; at < all.end; at++)
    polygon_at(&self->stack, at)->tag[1] = at == own ? 0 : sides_of(self, at, node.cut);
  for (int side = 0; side < 2; side++) {
    const polygon_list before = self->stack;
    plane *bound = APPEND(self->ctx, &self->path, plane, 1);
    if (!bound)
      return leaf_link(0);
    *bound = side ? reversed_plane(node.cut) : node.cut;
    node.child[side] = partition(self, gather_side(self, all, node.cut, side), leaf_count);
    self->path.count--;
    self->stack.entries.count = before.entries.count;
    self->stack.corners.count = before.corners.count;
  }
  bsp_node *added = APPEND(self->ctx, &self->whole_nodes, bsp_node, 1);
  if (failed(self->ctx))
    return leaf_link(0);
  *added = node;
  add_portals(self, node);
  return (int32_t)self->whole_nodes.count - 1;
}

int32_t partition_box(box_cutter *self, int32_t *leaf_count) {
  clear_polygons(&self->stack);
  clear_polygons(&self->portals);
  self->whole_nodes.count = *leaf_count = 0;
  for (int64_t at = 0; at < self->surface.entries.count; at++) {
    const listed_polygon *entry = polygon_at(&self->surface, at);
    append_polygon(self->ctx, &self->stack, corners_of(&self->surface, entry), entry->count,
                   entry->tag[0], 0);
  }
  const int32_t root = partition(self, (span){0, self->stack.entries.count}, leaf_count);
  for (int side = 0; side < 6 && !failed(self->ctx); side++) {
    polygon face;
    face_of_box(&self->box, side, &face);
    visit_leaves(self->whole_nodes.items, root, face.corner, 4, find_front_leaves,
                 &(portal_walk){self, leaf_link(-1), 0});
  }
  return root;
}
