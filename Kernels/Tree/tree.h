/* Curves as a graph, and the steps that make a tree of it. Ties are broken by the coordinates, so
 * the tree does not depend on how the points are numbered. */
#ifndef ARETE_TREE_H
#define ARETE_TREE_H

#include "Core/grouping.h"
#include "Core/views.h"
#include "arete/skeleton_tree.h"

typedef struct tree_node {
  vec3 position;
  uint64_t name; /* a hash of the position */
  double radius; /* NaN if unknown */
  int32_t source;
  bool on_curve;
} tree_node;

/* In the order in which edges are kept. */
typedef enum edge_kind { IN_SHEET, ON_CURVE, OVER_GAP } edge_kind;

/* Half-edges 2 e and 2 e + 1 are the two directions of edge e. */
typedef struct curve_graph {
  tree_node *nodes;
  int32_t node_count, edge_count;
  int32_t *origin; /* of each half-edge; -1 once it is removed. There is room for a gap a node. */
  uint8_t *kind;   /* of each edge */
  groups leaving;  /* the half-edges of each node */
} curve_graph;

#define EACH_HALF_EDGE(half, graph, node)                                                       \
  for (int32_t slot = (graph)->leaving.start[node], half = 0;                                   \
       slot < (graph)->leaving.start[(node) + 1] && ((half) = (graph)->leaving.items[slot], 1); \
       slot++)

static inline double edge_span(const curve_graph *self, int32_t half) {
  return distance3(self->nodes[self->origin[half]].position,
                   self->nodes[self->origin[half ^ 1]].position);
}

/* The half-edge that goes on from this one's end, or -1 at a fork or a tip. */
static inline int32_t next_on_curve(const curve_graph *self, int32_t half) {
  const int32_t *start = self->leaving.start + self->origin[half ^ 1];
  return start[1] - start[0] == 2
             ? self->leaving.items[start[0]] ^ self->leaving.items[start[0] + 1] ^ half ^ 1
             : -1;
}

/* Sets all but `leaving`, with one edge for each pair of nodes that have any. */
bool build_graph(context *ctx, const arete_curves *curves, curve_graph *self);
/* Sets `leaving` anew. */
bool connect_nodes(context *ctx, curve_graph *self);
/* For each node, the first of its connected piece. */
int32_t *find_graph_pieces(context *ctx, const curve_graph *self);

/* Adds the shortest edges that join pieces, none longer than the gap, and updates the pieces. */
bool bridge_gaps(context *ctx, curve_graph *self, double gap, int32_t *piece);

/* Sets each node's distance from the root, and the half-edge that arrives there, or -1. */
bool find_shortest_paths(context *ctx, const curve_graph *self, int32_t root, double *distance,
                         int32_t *arrival);

/* Leaves the edges of a tree that spans the curves of the root's piece. */
bool break_loops(context *ctx, curve_graph *self, int32_t root, int64_t *broken);

/* Sets the points and lines of the result, and gives each point's node. */
int32_t *walk_branches(context *ctx, const curve_graph *self, int32_t root,
                       arete_tree_result *result);
bool measure_curvature(context *ctx, const curve_graph *self, const int32_t *node_of,
                       arete_tree_result *result);

bool grow_tree(context *ctx, const arete_curves *curves, const arete_tree_options *options,
               arete_tree_result *result);

#endif
