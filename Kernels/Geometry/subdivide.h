#ifndef ARETE_SUBDIVIDE_H
#define ARETE_SUBDIVIDE_H

#include "Core/memory.h"
#include "Core/views.h"

typedef struct subdivided_surface {
  list positions;     /* vec3: the surface's points, then the midpoints */
  list midpoint_ends; /* int64_t, two each */
  list corners;       /* int64_t, three a triangle */
  list source_cells;  /* int64_t */
} subdivided_surface;

/* Halves edges until none is longer than `longest`. Neighbours stay joined. */
bool subdivide_surface(context *ctx, const arete_surface *surface, double longest,
                       subdivided_surface *result);

#endif
