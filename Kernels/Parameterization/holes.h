#ifndef ARETE_HOLES_H
#define ARETE_HOLES_H

#include "Parameterization/layout.h"

/* The surface with its holes closed by triangles that only the solver sees. Its own vertices and
 * triangles come first. */
typedef struct filled_surface {
  triangle_mesh mesh;
  uint8_t *concession;
  bool is_copy; /* else it shares the surface's arrays */
} filled_surface;

bool fill_holes(context *ctx, const layout *from, bool always_copy, filled_surface *self);
void release_filled_surface(context *ctx, filled_surface *self);

#endif
