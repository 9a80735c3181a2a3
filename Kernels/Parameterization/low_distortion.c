/* The Automatic boundary, which also takes over the charts that another could not mend. */
#include "Parameterization/Atlas/sheets.h"
#include "Parameterization/layout.h"

enum { MOST_ROUNDS = 8 };
/* Of the surface's size: some thirty roundings of a float in the texture. */
static const double least_height = 2e-6;

static bool size_up(context *ctx, layout *self) {
  const triangle_mesh *mesh = &self->surface.mesh;
  double areas[MOST_SPANS], longest[MOST_SPANS], reach = 0;
  FOR_EACH_SPAN (ctx, mesh->triangle_count, span) {
    double area = 0, square = 0;
    FOR_IN_SPAN (mesh->triangle_count, span, t) {
      const vec3 edge = edge_vector(mesh, (int32_t)(3 * t));
      area += length3(area_vector(mesh, (int32_t)t));
      square = greater(square, dot3(edge, edge));
    }
    areas[span] = area;
    longest[span] = sqrt(square);
  }
  self->area = 0;
  for (int span = 0; span < span_count(mesh->triangle_count); span++) {
    self->area += areas[span];
    reach = greater(reach, longest[span]);
  }
  self->least_height = least_height * greater(sqrt(self->area), reach);
  return self->area > 0 ||
         refuse(ctx,
                "The surface has no area: its points lie on a line. Use a surface with some area.");
}

static bool remake_unsettled(context *ctx, layout *self, bool is_first) {
  triangle_mesh *mesh = &self->surface.mesh;
  const int64_t corners = 3 * (int64_t)mesh->triangle_count;
  const bool may_cut = self->options->cuts == ARETE_CUTS_AUTOMATIC;
  workshop shop = {&self->surface,
                   NEW(ctx, uv_pair, corners),
                   self->pin,
                   self->is_pinned,
                   may_cut ? greater(self->options->maximum_stretch, 1 + 1e-6) : INFINITY,
                   self->area,
                   self->least_height,
                   .padding = self->options->chart_padding};
  if (!shop.corner_place)
    return false;
  FOR_EACH_ITEM (ctx, self->place ? corners : 0, corner)
    shop.corner_place[corner] = self->place[mesh->vertex[corner]];
  if (!group_corners(ctx, mesh) || !make_sheets(ctx, &shop, self->settled) ||
      !split_vertices(ctx, mesh))
    return false;
  self->forced_cuts += shop.forced_cuts;
  if (is_first && !self->convergence.converged) {
    RELEASE(ctx, self->convergence.check_iterations, self->convergence.check_residuals);
    self->convergence = shop.convergence;
    self->convergence.checks = 1;
    self->convergence.check_iterations = COPY(ctx, &(int32_t){shop.convergence.iterations}, 1);
    self->convergence.check_residuals = COPY(ctx, &shop.convergence.residual, 1);
  }
  release(ctx, self->place);
  if (!(self->place = NEW_ZEROED(ctx, uv_pair, mesh->vertex_count)))
    return false;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    if (valence_of(mesh, (int32_t)vertex) > 0)
      self->place[vertex] = shop.corner_place[mesh->corners.items[mesh->corners.start[vertex]]];
  release(ctx, shop.corner_place);
  FOR_EACH_ITEM (ctx, mesh->triangle_count, t)
    self->settled[t] = true;
  return find_charts(ctx, &self->surface, self->settled, &self->atlas);
}

bool unsettle_faulty_charts(context *ctx, layout *self) {
  uint8_t *faults = find_faulty_charts(ctx, self, &self->faulty_charts);
  if (!faults)
    return false;
  FOR_EACH_ITEM (ctx, self->faulty_charts > 0 ? self->surface.mesh.triangle_count : 0, t)
    self->settled[t] = !faults[chart_of_triangle(&self->atlas, &self->surface.mesh, t)];
  release(ctx, faults);
  return true;
}

bool lay_out_with_low_distortion(context *ctx, layout *self) {
  if (!size_up(ctx, self))
    return false;
  if (self->pin)
    self->is_pinned = NEW_ZEROED(ctx, bool, self->surface.mesh.triangle_count);
  self->crossings.count = 0;
  for (int round = 0; round < MOST_ROUNDS; round++) {
    if (!remake_unsettled(ctx, self, round == 0))
      return false;
    begin_stage(ctx, 0.85, 0.98);
    if (!pack_closely(ctx, self) || !measure_distortion(ctx, self) ||
        !unsettle_faulty_charts(ctx, self))
      return false;
    if (self->faulty_charts == 0 || self->pin)
      break;
    /* A long, thin chart leaves fewer digits for each triangle than its area promised. */
    self->least_height *= 4;
  }
  return !self->pin || check_pinned_charts(ctx, self);
}
