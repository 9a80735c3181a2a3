/* Any surface as an oriented manifold that can be cut further.
 *
 * The twins alone say what is joined: a cut makes two half-edges borders, and split_vertices then
 * gives each fan of triangles a vertex of its own. Triangles never change their numbers. */
#ifndef ARETE_MANIFOLD_H
#define ARETE_MANIFOLD_H

#include "Geometry/triangle_mesh.h"

typedef struct repairs {
  int64_t collapsed_triangles, reversed_triangles, nonmanifold_edges, twisted_edges,
      pinched_vertices;
} repairs;

typedef struct manifold {
  triangle_mesh mesh;   /* without collapsed triangles; positions are scaled to a size near 1 */
  double scale;         /* by which they were multiplied */
  int32_t welded_count; /* the vertices before any split */
  int32_t *source;      /* of each triangle: its number in the triangulated input */
  int32_t *polygon;     /* of each triangle, or -1 in a strip; NULL if all polygons are triangles */
  int8_t *reversed;     /* of each triangle; NULL if none is */
  repairs repaired;
} manifold;

/* With `reorder`, neighbours lie close in memory; without, all keeps the input's order. */
bool build_manifold(context *ctx, const arete_surface *surface, bool reorder, manifold *self);

static inline void cut_edge(triangle_mesh *mesh, int32_t edge) {
  if (mesh->twin[edge] >= 0)
    mesh->twin[mesh->twin[edge]] = BORDER;
  mesh->twin[edge] = BORDER;
}

/* New vertices are appended. */
bool split_vertices(context *ctx, triangle_mesh *mesh);

static inline bool is_diagonal(const manifold *self, int32_t edge, int32_t other) {
  return self->polygon && other >= 0 && self->polygon[edge / 3] >= 0 &&
         self->polygon[edge / 3] == self->polygon[other / 3];
}

#endif
