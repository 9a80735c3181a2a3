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
  uv_pair *place;      /* of each vertex, within its own chart */
  float *uv;           /* of each vertex, in the texture */
  double padding;      /* as applied */
  arete_convergence convergence;
  arete_convergence outline_convergence; /* of the solve that a free border needs first */
} layout;

/* Sets `place` and `convergence`. Every chart must be a disk. */
bool flatten_charts(context *ctx, layout *self);
/* Sets `uv` and `padding`. */
bool pack_charts(context *ctx, layout *self);

#endif
