#include "Tree/tree.h"

/* A branch that is yet to be walked. */
typedef struct shoot {
  int32_t half, from; /* the point that it leaves */
} shoot;

/* In the order of their names, whatever that of the edges. `back` leads to the parent. */
static void add_shoots(context *ctx, const curve_graph *self, int32_t node, int32_t back,
                       int32_t point, list *words, list *waiting) {
  words->count = 0;
  EACH_HALF_EDGE(half, self, node) {
    if (half != back)
      PUSH(ctx, words, uint64_t, self->nodes[self->origin[half ^ 1]].name << 32 | (uint64_t)half);
  }
  sort_words(words->items, (int32_t)words->count);
  for (int64_t i = 0; i < words->count; i++)
    PUSH(ctx, waiting, shoot, {(int32_t)(((const uint64_t *)words->items)[i] & INT32_MAX), point});
}

/* Adds its points and its line, and returns its last half-edge. */
static int32_t walk_branch(const curve_graph *self, shoot start, int32_t *node_of,
                           arete_tree_result *result) {
  int64_t at = result->line_offsets[result->line_count], parent = start.from;
  const int32_t order = start.from == 0 ? 0 : result->branch_order[start.from] + 1;
  result->line_points[at++] = parent;
  for (int32_t half = start.half;;) {
    const int64_t point = result->line_points[at++] = result->point_count++;
    const int32_t node = node_of[point] = self->origin[half ^ 1], first = self->leaving.start[node];
    result->source[point] = self->nodes[node].source;
    result->parent[point] = parent;
    result->distance[point] = result->distance[parent] + edge_span(self, half);
    result->branch_order[point] = order;
    if (self->leaving.start[node + 1] - first != 2) {
      result->line_offsets[++result->line_count] = at;
      return half;
    }
    half = self->leaving.items[first + (self->leaving.items[first] == (half ^ 1))];
    parent = point;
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
  list words = {0}, waiting = {0};
  add_shoots(ctx, self, root, -1, 0, &words, &waiting);
  while (waiting.count > 0 && !failed(ctx)) {
    const int32_t back =
        walk_branch(self, ((const shoot *)waiting.items)[--waiting.count], node_of, result) ^ 1;
    add_shoots(ctx, self, self->origin[back], back, (int32_t)result->point_count - 1, &words,
               &waiting);
  }
  /* A root alone is a line without length, so that it shows. */
  if (result->line_count == 0) {
    result->line_points[0] = result->line_points[1] = 0;
    result->line_offsets[++result->line_count] = 2;
  }
  RELEASE(ctx, words.items, waiting.items);
  return failed(ctx) ? NULL : node_of;
}
