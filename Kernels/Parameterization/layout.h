/* A surface on its way into the plane: what all stages of the parameterization share. */
#ifndef ARETE_LAYOUT_H
#define ARETE_LAYOUT_H

#include "Parameterization/charts.h"
#include "arete/parameterization.h"

typedef struct uv_pair {
  double u, v;
} uv_pair;

/* How far Automatic weights have given way at a triangle, so that it does not flip. */
enum {
  AS_MEASURED,
  POSITIVE, /* such weights cannot flip a triangle inside a convex border (Tutte, 1963) */
  EVEN,     /* nearly equal weights and border edges, so that a sliver keeps an area in float */
  HOPELESS  /* if it flips now, it becomes a chart of its own */
};

typedef struct layout {
  const arete_parameterization_options *options;
  manifold surface;
  atlas atlas;
  uint8_t *concession; /* of each triangle */
  bool *settled;       /* of each triangle: its place stands, and is not solved for again */
  uv_pair *place;      /* of each vertex, within its own chart */
  float *uv;           /* of each vertex, in the texture */
  double padding;      /* as applied */
  int32_t most_unknowns;
  arete_convergence convergence;         /* of the last large solve, or of one that failed */
  arete_convergence outline_convergence; /* of the solve that a free border needs first */
} layout;

static inline bool is_settled_at(const layout *self, int32_t vertex) {
  const int32_t c =
      vertex < self->surface.mesh.vertex_count ? self->atlas.chart_of_vertex[vertex] : -1;
  return c >= 0 && self->atlas.charts[c].settled;
}

/* Sets `place` and `convergence`. Every unsettled chart must be a disk. `vertex_before` has each
 * corner's vertex in the round before; NULL in the first. */
bool flatten_charts(context *ctx, layout *self, const int32_t *vertex_before);
/* Sets `uv` and `padding`. */
bool pack_charts(context *ctx, layout *self);

#endif
