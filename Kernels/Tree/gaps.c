/* Borůvka's rounds: each piece finds the nearest node of another, in a tree of boxes that knows
 * which of them hold a single piece. */
#include "Core/disjoint_sets.h"
#include "Core/morton.h"
#include "Tree/tree.h"

enum { LEAF_NODES = 8, SEVERAL = -1, NONE = -2 };

/* Box 1 is the root, and box n has the children 2 n and 2 n + 1. */
typedef struct node_boxes {
  const curve_graph *graph;
  const int32_t *piece;
  uint64_t *order; /* a node is the low half of a word */
  int64_t count, first_leaf;
  bounds *box;
  int32_t *piece_in;
} node_boxes;

typedef struct bridge {
  double squared;
  uint64_t name;
  int32_t from, to; /* -1 if there is none */
} bridge;

static bool is_shorter(bridge a, bridge b) {
  return b.to < 0 ? a.squared <= b.squared
                  : a.squared < b.squared || (a.squared == b.squared && a.name < b.name);
}

static int32_t node_at(const node_boxes *self, int64_t at) {
  return (int32_t)(self->order[at] & INT32_MAX);
}

/* A point that no cell uses is no piece. */
static bool sort_nodes(context *ctx, node_boxes *self) {
  const curve_graph *graph = self->graph;
  int32_t *number = NEW(ctx, int32_t, graph->node_count);
  vec3 *used = NEW(ctx, vec3, graph->node_count);
  if (!number || !used)
    return false;
  FOR_EACH_ITEM (ctx, graph->node_count, node)
    number[node] =
        graph->nodes[node].on_curve || graph->leaving.start[node + 1] > graph->leaving.start[node];
  self->count = number_marked(ctx, number, graph->node_count);
  FOR_EACH_ITEM (ctx, graph->node_count, node)
    if (number[node] >= 0)
      used[number[node]] = graph->nodes[node].position;
  const bounds all = bounds_of_points(ctx, &(arete_points){used, ARETE_FLOAT64, self->count});
  const vec3 size = sub3(all.upper, all.lower);
  const double scale = 1023 / greater(size.at[largest_axis(size)], 1e-300);
  if (!(self->order = NEW(ctx, uint64_t, self->count)))
    return false;
  FOR_EACH_ITEM (ctx, graph->node_count, node)
    if (number[node] >= 0) {
      uint64_t code = 0;
      for (int axis = 0; axis < 3; axis++)
        code |= spread_bits((uint64_t)lesser(
                    (used[number[node]].at[axis] - all.lower.at[axis]) * scale, 1023))
                << axis;
      self->order[number[node]] = code << 32 | (uint64_t)node;
    }
  RELEASE(ctx, number, used);
  return radix_sort(ctx, &self->order, self->count, 32, 62);
}

static int32_t common_piece(int32_t a, int32_t b) {
  return a == NONE || a == b ? b : b == NONE ? a : SEVERAL;
}

static void fill_boxes(context *ctx, const node_boxes *self) {
  FOR_EACH_ITEM (ctx, self->first_leaf, leaf) {
    bounds box = empty_bounds();
    int32_t piece = NONE;
    for (int64_t at = leaf * LEAF_NODES; at < min64((leaf + 1) * LEAF_NODES, self->count); at++) {
      include_point(&box, self->graph->nodes[node_at(self, at)].position);
      piece = common_piece(piece, self->piece[node_at(self, at)]);
    }
    self->box[self->first_leaf + leaf] = box;
    self->piece_in[self->first_leaf + leaf] = piece;
  }
  for (int64_t first = self->first_leaf / 2; first > 0; first /= 2)
    FOR_EACH_ITEM (ctx, first, i) {
      const int64_t own = first + i;
      self->box[own] = self->box[2 * own];
      self->piece_in[own] = common_piece(self->piece_in[2 * own], self->piece_in[2 * own + 1]);
      if (self->piece_in[2 * own + 1] != NONE) {
        include_point(&self->box[own], self->box[2 * own + 1].lower);
        include_point(&self->box[own], self->box[2 * own + 1].upper);
      }
    }
}

static double squared_distance_to(const bounds *box, vec3 point) {
  for (int axis = 0; axis < 3; axis++)
    point.at[axis] = greater(
        greater(box->lower.at[axis] - point.at[axis], point.at[axis] - box->upper.at[axis]), 0);
  return dot3(point, point);
}

static void search(const node_boxes *self, int64_t box, bridge *best) {
  const tree_node *own = &self->graph->nodes[best->from];
  if (self->piece_in[box] == NONE || self->piece_in[box] == self->piece[best->from] ||
      squared_distance_to(&self->box[box], own->position) > best->squared)
    return;
  if (box < self->first_leaf) {
    const bool second = squared_distance_to(&self->box[2 * box + 1], own->position) <
                        squared_distance_to(&self->box[2 * box], own->position);
    search(self, 2 * box + second, best);
    search(self, 2 * box + !second, best);
    return;
  }
  const int64_t first = (box - self->first_leaf) * LEAF_NODES;
  for (int64_t at = first; at < min64(first + LEAF_NODES, self->count); at++) {
    const int32_t other = node_at(self, at);
    const vec3 way = sub3(self->graph->nodes[other].position, own->position);
    const bridge tried = {dot3(way, way), own->name ^ self->graph->nodes[other].name, best->from,
                          other};
    if (self->piece[other] != self->piece[best->from] && is_shorter(tried, *best))
      *best = tried;
  }
}

/* Returns whether it added any. */
static bool add_shortest(curve_graph *graph, const bridge *found, int64_t count, int32_t *shortest,
                         int32_t *piece) {
  const int32_t before = graph->edge_count;
  for (int32_t i = 0; i < count; i++) {
    int32_t *best = &shortest[piece[found[i].from]];
    if (found[i].to >= 0 && (*best < 0 || is_shorter(found[i], found[*best])))
      *best = i;
  }
  for (int32_t node = 0; node < graph->node_count; node++) {
    const bridge *own = shortest[node] < 0 ? NULL : &found[shortest[node]];
    shortest[node] = -1;
    if (!own || find_set(piece, own->from) == find_set(piece, own->to))
      continue;
    join_sets(piece, own->from, own->to);
    graph->origin[2 * (int64_t)graph->edge_count] = own->from;
    graph->origin[2 * (int64_t)graph->edge_count + 1] = own->to;
    graph->kind[graph->edge_count++] = OVER_GAP;
  }
  return graph->edge_count > before;
}

bool bridge_gaps(context *ctx, curve_graph *self, double gap, int32_t *piece) {
  node_boxes boxes = {self, piece, .first_leaf = 1};
  if (!sort_nodes(ctx, &boxes))
    return false;
  while (boxes.first_leaf * LEAF_NODES < boxes.count)
    boxes.first_leaf *= 2;
  boxes.box = NEW(ctx, bounds, 2 * boxes.first_leaf);
  boxes.piece_in = NEW(ctx, int32_t, 2 * boxes.first_leaf);
  bridge *found = NEW(ctx, bridge, boxes.count);
  int32_t *shortest = NEW_UNSET(ctx, int32_t, self->node_count);
  for (bool added = true; added && keep_going(ctx, 0);) {
    fill_boxes(ctx, &boxes);
#pragma omp parallel for schedule(dynamic, 256) num_threads(team_size(ctx))
    for (int64_t at = 0; at < boxes.count; at++) {
      found[at] = (bridge){gap * gap, 0, node_at(&boxes, at), -1};
      if (at % 256 ? !failed(ctx) : keep_going(ctx, 0))
        search(&boxes, 1, &found[at]);
    }
    added = add_shortest(self, found, boxes.count, shortest, piece);
    flatten_sets(ctx, piece, self->node_count);
  }
  RELEASE(ctx, boxes.order, boxes.box, boxes.piece_in, found, shortest);
  return !failed(ctx) && connect_nodes(ctx, self);
}
