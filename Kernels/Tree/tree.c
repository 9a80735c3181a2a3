#include "Tree/tree.h"

static bool check_position(context *ctx, const char *name, const double position[3]) {
  return finite3(from_doubles(position)) ||
         refuse(ctx, "%s has a coordinate that is NaN or infinite. Use a finite position.", name);
}

static bool check_input(context *ctx, const arete_curves *curves,
                        const arete_tree_options *options) {
  return check_position(ctx, "Root", options->root) &&
         check_position(ctx, "Target", options->target) &&
         check_nonnegative(ctx, "MaximumGap", options->maximum_gap, "length") &&
         check_used_points(ctx, &curves->points, (arete_cells[]){curves->lines, curves->polygons},
                           2) &&
         (!curves->radius.data || check_values(ctx, &curves->radius));
}

typedef struct candidate {
  double distance;
  uint64_t name;
  int64_t index; /* or -1 */
} candidate;

static candidate nearer(candidate a, candidate b) {
  return b.index >= 0 && (a.index < 0 || b.distance < a.distance ||
                          (b.distance == a.distance && b.name < a.name))
             ? b
             : a;
}

/* Among the listed nodes, or without a list among those on curves. */
static candidate find_nearest(context *ctx, const curve_graph *graph, const int32_t *listed,
                              int64_t count, const double position[3]) {
  candidate of_span[MOST_SPANS], best = {.index = -1};
  FOR_EACH_SPAN (ctx, count, span) {
    candidate own = {.index = -1};
    FOR_IN_SPAN (count, span, i) {
      const tree_node *node = &graph->nodes[listed ? listed[i] : i];
      if (listed || node->on_curve)
        own = nearer(own,
                     (candidate){distance3(node->position, from_doubles(position)), node->name, i});
    }
    of_span[span] = own;
  }
  for (int span = 0; span < span_count(count); span++)
    best = nearer(best, of_span[span]);
  return best;
}

/* Those that have curves. */
static int64_t count_pieces(context *ctx, const curve_graph *graph, const int32_t *piece) {
  int32_t *has_curve = NEW_ZEROED(ctx, int32_t, graph->node_count);
  if (!has_curve)
    return 0;
  FOR_EACH_ITEM (ctx, graph->node_count, node)
    if (graph->nodes[node].on_curve && !__atomic_load_n(&has_curve[piece[node]], __ATOMIC_RELAXED))
      __atomic_store_n(&has_curve[piece[node]], 1, __ATOMIC_RELAXED);
  const int64_t count = number_marked(ctx, has_curve, graph->node_count);
  release(ctx, has_curve);
  return count;
}

static bool trace_path(context *ctx, int64_t end, arete_tree_result *result) {
  for (int64_t point = end; point >= 0; point = result->parent[point])
    result->path_count++;
  result->path = NEW(ctx, int64_t, result->path_count);
  for (int64_t point = end, at = result->path_count; result->path && point >= 0;
       point = result->parent[point])
    result->path[--at] = point;
  return result->path;
}

bool grow_tree(context *ctx, const arete_curves *curves, const arete_tree_options *options,
               arete_tree_result *result) {
  if (!check_input(ctx, curves, options))
    return false;
  if (curves->lines.count == 0 ||
      cell_start(&curves->lines, curves->lines.count) == cell_start(&curves->lines, 0))
    return true;
  curve_graph graph = {0};
  begin_stage(ctx, 0, 0.3);
  if (!build_graph(ctx, curves, &graph) || !keep_going(ctx, 0.5) || !connect_nodes(ctx, &graph))
    return false;
  int32_t *piece = find_graph_pieces(ctx, &graph);
  if (!keep_going(ctx, 1) ||
      (options->maximum_gap > 0 && !bridge_gaps(ctx, &graph, options->maximum_gap, piece)))
    return false;
  result->pieces_left_out = count_pieces(ctx, &graph, piece) - 1;
  const int32_t root =
      (int32_t)find_nearest(ctx, &graph, NULL, graph.node_count, options->root).index;
  begin_stage(ctx, 0.3, 0.8);
  if (!break_loops(ctx, &graph, root, &result->broken_loops))
    return false;
  begin_stage(ctx, 0.8, 1);
  const int32_t *node_of = walk_branches(ctx, &graph, root, result);
  if (!keep_going(ctx, 0.5) || !measure_curvature(ctx, &graph, node_of, result))
    return false;
  const candidate end = find_nearest(ctx, &graph, node_of, result->point_count, options->target);
  result->misses_target =
      find_nearest(ctx, &graph, NULL, graph.node_count, options->target).distance < end.distance;
  return trace_path(ctx, end.index, result);
}
