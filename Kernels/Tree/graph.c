#include "Core/disjoint_sets.h"
#include "Tree/tree.h"

static uint64_t name_of(vec3 position) {
  uint64_t name = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double without_negative_zero = position.at[axis] + 0.0;
    uint64_t bits = 0;
    memcpy(&bits, &without_negative_zero, sizeof bits);
    name = hash_number(name ^ bits);
  }
  return name;
}

static int64_t corner_count(const arete_cells *cells) {
  return cells->count > 0 ? cell_start(cells, cells->count) : 0;
}

/* Gives the node of each point. */
static int32_t *merge_points(context *ctx, const arete_curves *curves, curve_graph *self) {
  const int64_t count = curves->points.count;
  uint64_t *names = NEW(ctx, uint64_t, count);
  if (!names)
    return NULL;
  FOR_EACH_ITEM (ctx, count, point)
    names[point] = name_of(point_at(&curves->points, point));
  int32_t *first = first_with_key(ctx, names, count),
          *node = first ? COPY(ctx, first, count) : NULL;
  if (!node)
    return NULL;
  self->node_count = number_sets(ctx, node, count);
  if (!(self->nodes = NEW(ctx, tree_node, self->node_count)))
    return NULL;
  FOR_EACH_ITEM (ctx, count, point)
    if (first[point] == point) {
      double radius = NAN;
      if (curves->radius.data)
        read_values(&curves->radius, point, 1, &radius);
      self->nodes[node[point]] = (tree_node){point_at(&curves->points, point), names[point], radius,
                                             (int32_t)point, false};
    }
  RELEASE(ctx, names, first);
  return node;
}

static uint64_t pair_of(int32_t a, int32_t b) {
  return (uint64_t)min64(a, b) << 32 | (uint64_t)max64(a, b);
}

/* The edge that leaves each corner; a pair of equal nodes is none. */
static void list_pairs(context *ctx, const arete_cells *cells, bool closed, const int32_t *node,
                       uint64_t *pairs) {
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < cells->count; cell++) {
    const int64_t first = cell_start(cells, cell), end = cell_start(cells, cell + 1);
    for (int64_t at = first; at < end; at++)
      pairs[at] = pair_of(node[cell_point(cells, at)], node[cell_point(cells, at + 1 < end ? at + 1
                                                                              : closed     ? first
                                                                                           : at)]);
  }
}

bool build_graph(context *ctx, const arete_curves *curves, curve_graph *self) {
  const int64_t of_lines = corner_count(&curves->lines),
                count = of_lines + corner_count(&curves->polygons);
  if (2 * (count + curves->points.count) > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "The curves have more than 2^30 points and edges. Clip them first.");
  if (!require_memory(ctx, 120.0 * (double)curves->points.count + 50.0 * (double)count,
                      "Clip the curves first."))
    return false;
  int32_t *node = merge_points(ctx, curves, self);
  uint64_t *pairs = NEW_ZEROED(ctx, uint64_t, count);
  if (!node || !pairs)
    return false;
  list_pairs(ctx, &curves->lines, false, node, pairs);
  list_pairs(ctx, &curves->polygons, true, node, pairs + of_lines);
  const int64_t unused = cell_start(&curves->lines, 0);
  FOR_EACH_ITEM (ctx, of_lines - unused, at)
    __atomic_store_n(&self->nodes[node[cell_point(&curves->lines, unused + at)]].on_curve, true,
                     __ATOMIC_RELAXED);
  int32_t *edge = first_with_key(ctx, pairs, count);
  if (!edge)
    return false;
  FOR_EACH_ITEM (ctx, count, at)
    edge[at] = edge[at] == at && pairs[at] >> 32 != (pairs[at] & UINT32_MAX);
  self->edge_count = number_marked(ctx, edge, count);
  self->origin = NEW(ctx, int32_t, 2 * ((int64_t)self->edge_count + self->node_count));
  self->kind = NEW(ctx, uint8_t, (int64_t)self->edge_count + self->node_count);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, count, at)
    if (edge[at] >= 0) {
      self->origin[2 * (int64_t)edge[at]] = (int32_t)(pairs[at] >> 32);
      self->origin[2 * (int64_t)edge[at] + 1] = (int32_t)(pairs[at] & UINT32_MAX);
      self->kind[edge[at]] = at < of_lines ? ON_CURVE : IN_SHEET;
    }
  RELEASE(ctx, node, pairs, edge);
  return true;
}

bool connect_nodes(context *ctx, curve_graph *self) {
  release_groups(ctx, &self->leaving);
  return group_by_key(ctx, self->origin, 2 * (int64_t)self->edge_count, self->node_count,
                      &self->leaving);
}

int32_t *find_graph_pieces(context *ctx, const curve_graph *self) {
  int32_t *piece = new_sets(ctx, self->node_count);
  if (!piece)
    return NULL;
  FOR_EACH_ITEM (ctx, self->edge_count, edge)
    join_sets_atomically(piece, self->origin[2 * edge], self->origin[2 * edge + 1]);
  flatten_sets(ctx, piece, self->node_count);
  return piece;
}
