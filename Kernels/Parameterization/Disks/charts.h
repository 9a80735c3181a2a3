/* The connected pieces of a manifold, and their borders. */
#ifndef ARETE_CHARTS_H
#define ARETE_CHARTS_H

#include "Geometry/shortest_paths.h"

typedef struct border_loop {
  const int32_t *edges; /* half-edges, with the surface on their left */
  int32_t count, chart;
  double length;
} border_loop;

typedef struct chart {
  int32_t outer; /* its longest loop, or -1 if it is closed; the others are holes */
  int32_t vertex, triangle_count, genus;
  bool settled; /* it keeps its place in the plane, so it need be no disk, and has no holes to fill
                 */
} chart;

typedef struct atlas {
  chart *charts;
  border_loop *loops;
  int32_t chart_count, loop_count;
  int32_t *chart_of_vertex; /* -1 for a vertex without triangles */
  int32_t *loop_edges;
} atlas;

/* Replaces what `self` held; start it from all zeros. The vertices must have been split. `settled`
 * is of each triangle. */
bool find_charts(context *ctx, const manifold *surface, const bool *settled, atlas *self);

static inline int32_t chart_of_triangle(const atlas *self, const triangle_mesh *mesh,
                                        int64_t triangle) {
  return self->chart_of_vertex[mesh->vertex[3 * triangle]];
}
static inline bool is_hole(const atlas *self, int32_t loop) {
  const chart *own = &self->charts[self->loops[loop].chart];
  return own->outer != loop && !own->settled;
}

static inline int32_t next_on_border(const triangle_mesh *mesh, int32_t edge) {
  edge = next_corner(edge);
  while (mesh->twin[edge] >= 0)
    edge = next_corner(mesh->twin[edge]);
  return edge;
}

/* The exterior angle at the start of a border edge. */
double turning_at(const triangle_mesh *mesh, int32_t edge);

/* Cuts closed charts, handles and tubes until every unsettled chart is a disk, perhaps with holes,
 * and describes the result in `charts`. The vertices must have been split. */
bool cut_into_disks(context *ctx, manifold *surface, const bool *settled, atlas *charts);

/* The shortest paths to the outer borders of the chosen charts. In a closed chart they lead to one
 * of its extremities. */
bool find_paths_to_borders(context *ctx, const manifold *surface, const atlas *charts,
                           const bool *chosen, path_tree *paths);

#endif
