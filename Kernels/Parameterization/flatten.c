/* The harmonic map: the outer borders are placed, and each inner vertex is the weighted mean of its
 * neighbours. */
#include "Parameterization/flatten.h"

static bool place_outlines(context *ctx, layout *self, filled_surface *filled) {
  if (self->options->boundary == ARETE_BOUNDARY_FREE)
    return place_freely(ctx, self, filled);
  if (self->options->boundary == ARETE_BOUNDARY_SQUARE)
    return place_on_squares(ctx, self);
  for (int32_t c = 0; c < self->atlas.chart_count; c++)
    if (!self->atlas.charts[c].settled)
      place_on_circle(self, &self->atlas.loops[self->atlas.charts[c].outer]);
  return true;
}

static bool carry_settled_places(context *ctx, layout *self, int32_t vertex_count,
                                 const int32_t *vertex_before) {
  const triangle_mesh *mesh = &self->surface.mesh;
  uv_pair *before = self->place;
  self->place = NEW_ZEROED(ctx, uv_pair, vertex_count);
  for (int32_t corner = 0; self->place && vertex_before && corner < 3 * mesh->triangle_count;
       corner++)
    if (self->settled[corner / 3])
      self->place[mesh->vertex[corner]] = before[vertex_before[corner]];
  release(ctx, before);
  return self->place;
}

/* The few small charts of a late round say nothing about the solve. */
static bool solve_and_report(context *ctx, layout *self, laplace_system *system) {
  const int32_t unknowns = system->matrix.rows;
  arete_convergence report = {0};
  if (!solve_laplace(ctx, system, self->options, self->surface.mesh.vertex_count, self->place,
                     &report))
    return false;
  self->most_unknowns = (int32_t)max64(self->most_unknowns, unknowns);
  if (!report.converged || unknowns >= self->most_unknowns / 2) {
    const arete_convergence earlier = self->convergence;
    self->convergence = report;
    report = earlier;
  }
  RELEASE(ctx, report.check_iterations, report.check_residuals);
  return true;
}

bool flatten_charts(context *ctx, layout *self, const int32_t *vertex_before) {
  const arete_weights kind = self->options->weights;
  filled_surface filled;
  laplace_system system;
  release(ctx, self->uv);
  self->uv = NULL;
  if (!fill_holes(ctx, self, kind == ARETE_WEIGHTS_INTRINSIC_DELAUNAY, &filled) ||
      !carry_settled_places(ctx, self, filled.mesh.vertex_count, vertex_before))
    return false;
  double *weight = place_outlines(ctx, self, &filled) ? weigh_edges(ctx, &filled, kind) : NULL;
  if (!weight || !assemble_laplace(ctx, self, &filled.mesh, weight,
                                   kind != ARETE_WEIGHTS_MEAN_VALUE, self->place, &system))
    return false;
  release(ctx, weight);
  release_filled_surface(ctx, &filled);
  /* The solve is the peak of the memory, and most surfaces need the corners no more. */
  release_groups(ctx, &self->surface.mesh.corners);
  return solve_and_report(ctx, self, &system);
}
