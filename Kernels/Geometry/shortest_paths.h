/* Dijkstra's shortest paths along the edges of a manifold, from many roots at once. The diagonals
 * of polygons count as very long, so that a seam leaves polygons whole. */
#ifndef ARETE_SHORTEST_PATHS_H
#define ARETE_SHORTEST_PATHS_H

#include "Geometry/manifold.h"

typedef struct path_tree {
  float *distance; /* of each vertex; infinite if not reached */
  int32_t *edge;   /* a half-edge, of either direction, towards the root; -1 at a root */
  list heap;
} path_tree;

bool create_path_tree(context *ctx, const triangle_mesh *mesh, path_tree *self);
void release_path_tree(context *ctx, path_tree *self);
bool add_root(context *ctx, path_tree *self, int32_t vertex);
bool grow_path_tree(context *ctx, const manifold *surface, path_tree *self);
/* Its two steps, for a search with other costs. The second gives -1 at the end. */
bool reach_vertex(context *ctx, path_tree *self, int32_t vertex, int32_t edge, float distance);
int32_t take_nearest_vertex(path_tree *self);

static inline double path_cost(const manifold *surface, int32_t edge) {
  /* Never 0 as a float, or no vertex of a speck would be farthest from the root. */
  return greater(edge_length(&surface->mesh, edge), 1e-30) +
         1e3 * is_diagonal(surface, edge, surface->mesh.twin[edge]);
}

static inline int32_t other_end(const triangle_mesh *mesh, int32_t edge, int32_t vertex) {
  return mesh->vertex[edge] ^ mesh->vertex[next_corner(edge)] ^ vertex;
}

/* Cuts from a vertex to its root, and uses that path up. */
void cut_path(triangle_mesh *mesh, path_tree *self, int32_t vertex);

#endif
