/* The branches are measured all at once, put in order from fork to fork, and written all at once.
 */
#include "Tree/tree.h"

/* Of the curve from a fork, a tip or the root up to the next. */
typedef struct stretch {
  double length;
  int32_t edges, last; /* half-edge */
} stretch;

typedef struct branch {
  double distance;    /* of its start */
  int32_t half, from; /* the point that it leaves */
  int32_t order;
} branch;

static bool ends_branch(const curve_graph *self, int32_t root, int32_t half) {
  return self->origin[half ^ 1] == root || next_on_curve(self, half) < 0;
}

/* For each half-edge that begins one. */
static stretch *measure_stretches(context *ctx, const curve_graph *self, int32_t root) {
  stretch *all = NEW(ctx, stretch, 2 * (int64_t)self->edge_count);
  FOR_EACH_ITEM (ctx, all ? 2 * (int64_t)self->edge_count : 0, first) {
    if (self->origin[first] < 0 || !ends_branch(self, root, (int32_t)first ^ 1))
      continue;
    stretch own = {edge_span(self, (int32_t)first), 1, (int32_t)first};
    for (; !ends_branch(self, root, own.last); own.edges++)
      own.length += edge_span(self, own.last = next_on_curve(self, own.last));
    all[first] = own;
  }
  return all;
}

/* In the order of their names, whatever that of the edges. The half-edge of `like` leads to the
 * parent. */
static void add_shoots(context *ctx, const curve_graph *self, int32_t node, branch like,
                       list *words, list *waiting) {
  words->count = 0;
  EACH_HALF_EDGE(half, self, node) {
    if (half != like.half)
      PUSH(ctx, words, uint64_t, self->nodes[self->origin[half ^ 1]].name << 32 | (uint64_t)half);
  }
  sort_words(words->items, (int32_t)words->count);
  for (int64_t i = 0; i < words->count; i++) {
    like.half = (int32_t)(((const uint64_t *)words->items)[i] & INT32_MAX);
    PUSH(ctx, waiting, branch, like);
  }
}

/* Depth first. Sets the counts and the offsets of the result. */
static branch *order_branches(context *ctx, const curve_graph *self, int32_t root,
                              arete_tree_result *result) {
  stretch *stretches = measure_stretches(ctx, self, root);
  list words = {0}, waiting = {0}, ordered = {0};
  add_shoots(ctx, self, root, (branch){.half = -1}, &words, &waiting);
  while (waiting.count > 0 && !failed(ctx)) {
    const branch own = ((const branch *)waiting.items)[--waiting.count];
    const stretch along = stretches[own.half];
    PUSH(ctx, &ordered, branch, own);
    result->point_count += along.edges;
    result->line_count++;
    result->line_offsets[result->line_count] = result->point_count - 1 + result->line_count;
    add_shoots(ctx, self, self->origin[along.last ^ 1],
               (branch){own.distance + along.length, along.last ^ 1,
                        (int32_t)result->point_count - 1, own.order + 1},
               &words, &waiting);
  }
  RELEASE(ctx, stretches, words.items, waiting.items);
  return ordered.items;
}

static void write_branch(const curve_graph *self, branch own, int64_t line, int32_t *node_of,
                         const arete_tree_result *result) {
  double length = 0;
  result->line_points[result->line_offsets[line]] = own.from;
  for (int64_t at = result->line_offsets[line] + 1; at < result->line_offsets[line + 1]; at++) {
    const int64_t point = result->line_points[at] = at - line;
    node_of[point] = self->origin[own.half ^ 1];
    length += edge_span(self, own.half);
    result->source[point] = self->nodes[node_of[point]].source;
    result->parent[point] = result->line_points[at - 1];
    result->distance[point] = own.distance + length;
    result->branch_order[point] = own.order;
    own.half = next_on_curve(self, own.half);
  }
}

int32_t *walk_branches(context *ctx, const curve_graph *self, int32_t root,
                       arete_tree_result *result) {
  const int64_t count = self->leaving.start[self->node_count] / 2 + 1;
  int32_t *node_of = NEW(ctx, int32_t, count);
  result->source = NEW(ctx, int64_t, count);
  result->parent = NEW(ctx, int64_t, count);
  result->distance = NEW(ctx, double, count);
  result->branch_order = NEW(ctx, int32_t, count);
  result->line_offsets = NEW(ctx, int64_t, count + 1);
  result->line_points = NEW(ctx, int64_t, 2 * count);
  if (failed(ctx))
    return NULL;
  node_of[0] = root;
  result->point_count = 1;
  result->source[0] = self->nodes[root].source;
  result->parent[0] = -1;
  result->distance[0] = 0;
  result->line_offsets[0] = result->branch_order[0] = 0;
  branch *branches = order_branches(ctx, self, root, result);
  if (failed(ctx))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int64_t line = 0; line < result->line_count; line++)
    write_branch(self, branches[line], line, node_of, result);
  /* A root alone is a line without length, so that it shows. */
  if (result->line_count == 0) {
    result->line_points[0] = result->line_points[1] = 0;
    result->line_offsets[++result->line_count] = 2;
  }
  release(ctx, branches);
  return node_of;
}
