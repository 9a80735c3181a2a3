/* The harmonic map: the outer borders are placed, and each inner vertex is the weighted mean of its
 * neighbours. */
#include "Core/memory.h"
#include "Parameterization/laplace.h"
#include "Parameterization/outlines.h"
#include "Parameterization/weights.h"

static bool place_outlines(context *ctx, layout *self, filled_surface *filled) {
  if (self->options->boundary == ARETE_BOUNDARY_FREE)
    return place_freely(ctx, self, filled);
  if (self->options->boundary == ARETE_BOUNDARY_SQUARE)
    return place_on_squares(ctx, self);
  for (int32_t c = 0; c < self->atlas.chart_count; c++)
    place_on_circle(self, &self->atlas.loops[self->atlas.charts[c].outer]);
  return true;
}

bool flatten_charts(context *ctx, layout *self) {
  const arete_weights kind = self->options->weights;
  filled_surface filled;
  laplace_system system;
  RELEASE(ctx, self->place, self->uv);
  self->uv = NULL;
  if (!fill_holes(ctx, self, kind == ARETE_WEIGHTS_INTRINSIC_DELAUNAY, &filled))
    return false;
  self->place = NEW_ZEROED(ctx, uv_pair, filled.mesh.vertex_count);
  double *weight =
      self->place && place_outlines(ctx, self, &filled) ? weigh_edges(ctx, &filled, kind) : NULL;
  if (!weight || !assemble_laplace(ctx, &filled.mesh, weight, kind != ARETE_WEIGHTS_MEAN_VALUE,
                                   self->place, &system))
    return false;
  release(ctx, weight);
  release_filled_surface(ctx, &filled);
  /* The solve is the peak of the memory, and most surfaces need the corners no more. */
  release_groups(ctx, &self->surface.mesh.corners);
  return solve_laplace(ctx, &system, self->options, self->surface.mesh.vertex_count, self->place,
                       &self->convergence);
}
