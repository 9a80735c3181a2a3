/* Where the outer border of each chart goes. Outlines lie around the origin, so that the residual
 * does not depend on where the texture's centre is. */
#ifndef ARETE_OUTLINES_H
#define ARETE_OUTLINES_H

#include "Parameterization/holes.h"

/* Of diameter 1. */
void place_on_circle(const layout *self, const border_loop *loop);
/* Of all unsettled charts, with sides of 1. */
bool place_on_squares(context *ctx, const layout *self);
/* Of all unsettled charts: the outline that a conformal map without stretch along the border has.
 */
bool place_freely(context *ctx, layout *self, filled_surface *filled);

static inline uv_pair *place_of(const layout *self, const border_loop *loop, int32_t i) {
  return &self->place[self->surface.mesh.vertex[loop->edges[i % loop->count]]];
}

/* The length that an edge of a loop counts as. */
static inline double arc_of(const layout *self, const border_loop *loop, int32_t i) {
  const int32_t edge = loop->edges[i % loop->count];
  /* Points a rounding apart, as Clip leaves them, must not vanish in a sum of the lengths. */
  const double least =
      (self->concession[edge / 3] >= EVEN ? 0.3 : 1e-7) * loop->length / loop->count;
  return greater(edge_length(&self->surface.mesh, edge), least + 1e-290);
}

#endif
