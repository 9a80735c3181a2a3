/* Borůvka's spanning tree of the thickest edges. Those of the shortest paths from the root count as
 * thicker than they are, so that it takes a real neck to break one, and not the noise of a radius.
 */
#include "Core/disjoint_sets.h"
#include "Tree/tree.h"

/* A neck is thinner by these shares of the radius. Between them it must be so by about a voxel, in
 * typical edges, since that is how much a skeleton's radii scatter. */
static const double least_narrowing = 0.25, sure_narrowing = 0.6, edges_a_voxel = 1.3;

typedef struct ranked_edge {
  double key[4]; /* ascending */
  uint64_t name;
  int32_t edge;
} ranked_edge;

static bool comes_first(const ranked_edge *a, const ranked_edge *b) {
  for (int k = 0; k < 4; k++)
    if (a->key[k] != b->key[k])
      return a->key[k] < b->key[k];
  return a->name != b->name ? a->name < b->name : a->edge < b->edge;
}

/* The geometric mean over the curves. It is summed in integers, so their order does not matter. */
static double typical_edge(context *ctx, const curve_graph *self) {
  int64_t sum = 0, count = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(+ : sum, count)
  for (int32_t edge = 0; edge < self->edge_count; edge++)
    if (self->kind[edge] == ON_CURVE) {
      sum += llround(256 * log2(lesser(greater(edge_span(self, 2 * edge), 1e-300), 1e300)));
      count++;
    }
  return exp2((double)sum / 256 / (double)max64(count, 1));
}

static ranked_edge rank_edge(const curve_graph *self, int32_t edge, const double *distance,
                             const int32_t *arrival, double voxel) {
  const int32_t a = self->origin[2 * (int64_t)edge], b = self->origin[2 * (int64_t)edge + 1];
  const bool is_detour = arrival[b] != 2 * edge && arrival[a] != 2 * edge + 1;
  double width = (self->nodes[a].radius + self->nodes[b].radius) / 2;
  if (is_detour)
    width -= lesser(greater(voxel, least_narrowing * width), sure_narrowing * width);
  return (ranked_edge){{self->kind[edge],
                        self->kind[edge] == ON_CURVE && !isnan(width) ? -width : 0, is_detour,
                        distance[a] + distance[b] + edge_span(self, 2 * edge)},
                       self->nodes[a].name ^ self->nodes[b].name,
                       edge};
}

static void remove_edge(curve_graph *self, int64_t edge) {
  self->origin[2 * edge] = self->origin[2 * edge + 1] = -1;
}

/* What is left of a sheet are the paths between its curves. */
static bool remove_dead_ends(context *ctx, curve_graph *self) {
  int32_t *degree = NEW(ctx, int32_t, self->node_count);
  if (!degree || !connect_nodes(ctx, self))
    return false;
  FOR_EACH_ITEM (ctx, self->node_count, node)
    degree[node] = self->leaving.start[node + 1] - self->leaving.start[node];
  /* The thread that takes a node's last edge but one goes on from there. */
  FOR_EACH_ITEM (ctx, self->node_count, start) {
    int32_t left = self->leaving.start[start + 1] - self->leaving.start[start];
    for (int32_t node = (int32_t)start; left == 1 && !self->nodes[node].on_curve;) {
      int32_t last = 0;
      EACH_HALF_EDGE(half, self, node) { last = self->origin[half] < 0 ? last : half; }
      node = self->origin[last ^ 1];
      remove_edge(self, last / 2);
      left = __atomic_sub_fetch(&degree[node], 1, __ATOMIC_ACQ_REL);
    }
  }
  release(ctx, degree);
  return connect_nodes(ctx, self);
}

static void offer_edge(const ranked_edge *ranked, int32_t index, int32_t *best) {
  for (int32_t held = load_atomically(best);
       (held < 0 || comes_first(&ranked[index], &ranked[held])) &&
       !replace_atomically(best, held, index);)
    held = load_atomically(best);
}

/* Each set joins the one beyond its first edge. Leaves the edges that are still open, and removes
 * those that close a loop. */
static void join_along_first_edges(context *ctx, curve_graph *self, int32_t *sets, int32_t *best,
                                   list *open, int64_t *broken) {
  const int64_t count = open->count;
  ranked_edge *ranked = open->items;
  int32_t(*ends)[2] = allocate(ctx, count, sizeof *ends), *number = NEW(ctx, int32_t, count);
  int64_t closing = 0;
  if (failed(ctx))
    return;
  FOR_EACH_ITEM (ctx, count, i)
    for (int side = 0; side < 2; side++) {
      ends[i][side] = find_set_atomically(sets, self->origin[2 * (int64_t)ranked[i].edge + side]);
      if (load_atomically(&best[ends[i][side]]) >= 0)
        store_atomically(&best[ends[i][side]], -1);
    }
  FOR_EACH_ITEM (ctx, count, i)
    for (int side = 0; side < 2 && ends[i][0] != ends[i][1]; side++)
      offer_edge(ranked, (int32_t)i, &best[ends[i][side]]);
#pragma omp parallel for schedule(guided) num_threads(span_team(ctx, count)) reduction(+ : closing)
  for (int64_t i = 0; i < count; i++) {
    const bool closes = ends[i][0] == ends[i][1],
               joins = best[ends[i][0]] == i || best[ends[i][1]] == i;
    number[i] = !closes && !joins;
    closing += closes && self->kind[ranked[i].edge] != IN_SHEET;
    if (closes)
      remove_edge(self, ranked[i].edge);
    if (joins)
      join_sets_atomically(sets, ends[i][0], ends[i][1]);
  }
  *broken += closing;
  open->count = number_marked(ctx, number, count);
  ranked_edge *left = open->items = NEW(ctx, ranked_edge, open->count);
  FOR_EACH_ITEM (ctx, left ? count : 0, i)
    if (number[i] >= 0)
      left[number[i]] = ranked[i];
  RELEASE(ctx, ranked, ends, number);
}

bool break_loops(context *ctx, curve_graph *self, int32_t root, int64_t *broken) {
  double *distance = NEW(ctx, double, self->node_count);
  int32_t *arrival = NEW(ctx, int32_t, self->node_count), *sets = new_sets(ctx, self->node_count),
          *number = NEW(ctx, int32_t, self->edge_count);
  if (failed(ctx) || !find_shortest_paths(ctx, self, root, distance, arrival))
    return false;
  const double voxel = edges_a_voxel * typical_edge(ctx, self);
  /* The paths through sheets need no sorting, and leave only the edges between them open. */
  FOR_EACH_ITEM (ctx, self->node_count, node)
    if (arrival[node] >= 0 && self->kind[arrival[node] / 2] == IN_SHEET)
      join_sets_atomically(sets, (int32_t)node, self->origin[arrival[node]]);
  flatten_sets(ctx, sets, self->node_count);
  FOR_EACH_ITEM (ctx, self->edge_count, edge) {
    const int32_t a = self->origin[2 * edge], b = self->origin[2 * edge + 1];
    number[edge] =
        (a == root || arrival[a] >= 0) && (sets[a] != sets[b] || self->kind[edge] != IN_SHEET);
    if (!number[edge] && arrival[b] != 2 * edge && arrival[a] != 2 * edge + 1)
      remove_edge(self, edge);
  }
  const int32_t count = number_marked(ctx, number, self->edge_count);
  ranked_edge *ranked = NEW(ctx, ranked_edge, count);
  if (!ranked)
    return false;
  FOR_EACH_ITEM (ctx, self->edge_count, edge)
    if (number[edge] >= 0)
      ranked[number[edge]] = rank_edge(self, (int32_t)edge, distance, arrival, voxel);
  list open = {.items = ranked, .count = count};
  while (open.count > 0 && keep_going(ctx, 0.7))
    join_along_first_edges(ctx, self, sets, arrival, &open, broken);
  RELEASE(ctx, distance, arrival, sets, number, open.items);
  return keep_going(ctx, 0.9) && remove_dead_ends(ctx, self);
}
