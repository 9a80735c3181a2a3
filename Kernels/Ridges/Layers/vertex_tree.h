/* Finds the nearest among some of a skeleton's vertices: a complete binary tree of boxes over their
 * Morton order. */
#ifndef ARETE_VERTEX_TREE_H
#define ARETE_VERTEX_TREE_H

#include "Skeleton/skeleton.h"

typedef struct vertex_tree {
  int64_t count, leaves;
  uint64_t *words; /* with the vertex in the low half */
  bounds *box;     /* the children of n are 2 n and 2 n + 1 */
} vertex_tree;

typedef struct nearest_vertex {
  int32_t vertex; /* or -1 */
  double distance;
} nearest_vertex;

/* Uses the list, of int32_t, up. */
bool build_vertex_tree(context *ctx, const skeleton *graph, list *vertices, vertex_tree *self);
/* Replaces `best` if a vertex is nearer than its distance. */
void find_nearer(const vertex_tree *self, const skeleton *graph, vec3 position,
                 nearest_vertex *best);

#endif
