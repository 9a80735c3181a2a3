/* Cut into disks, flatten, pack, measure; then repair what is wrong, and again. */
#include "Parameterization/parameterization.h"
#include "Linear/Direct/direct.h"
#include "Linear/Krylov/krylov.h"
#include "Parameterization/chart_repair.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { EARLY_ROUNDS = 10, MOST_ROUNDS = 100, BYTES_PER_TRIANGLE = 250, BYTES_IF_AUTOMATIC = 500 };

static bool check_options(context *ctx, const arete_parameterization_options *options) {
  if (!(options->chart_padding >= 0 && options->chart_padding <= 0.25))
    return refuse(ctx, "ChartPadding is %g. It is a share of the texture's side: use 0 to 0.25.",
                  options->chart_padding);
  if (!(options->maximum_stretch >= 1 && isfinite(options->maximum_stretch)))
    return refuse(ctx, "MaximumStretch is %g. Use a finite number of 1 or more, such as 1.05.",
                  options->maximum_stretch);
  if (options->pins.data && options->boundary != ARETE_BOUNDARY_AUTOMATIC)
    return refuse(ctx, "Only the Automatic boundary takes pins. Choose it, or clear PinArray.");
  if (options->pins.data && options->pins.stride < 2)
    return refuse(ctx, "PinArray has one component. Give each pinned point its u and v, and the "
                       "others NaN or a negative number.");
  return check_choice(ctx, "Weights", options->weights, ARETE_WEIGHTS_UNIFORM) &&
         check_choice(ctx, "Boundary", options->boundary, ARETE_BOUNDARY_AUTOMATIC) &&
         check_choice(ctx, "Cuts", options->cuts, ARETE_CUTS_TOPOLOGY_ONLY) &&
         check_choice(ctx, "Solver", options->method, ARETE_LAPLACE_DIRECT) &&
         (options->method != ARETE_LAPLACE_DIRECT || require_direct_solver(ctx)) &&
         check_solver_options(ctx, &options->solver);
}

static bool repair_charts(context *ctx, layout *self, int round, bool *any) {
  const distortion *measured = &self->measured;
  const bool may_cut = self->options->cuts == ARETE_CUTS_AUTOMATIC;
  const bool shrunk = may_cut && (has_severe_collapse(measured->collapsed_area, measured->area) ||
                                  measured->vanished > 0),
             overlapping = may_cut && self->crossings.count > 0,
             flipped = self->options->weights == ARETE_WEIGHTS_AUTOMATIC && measured->flipped > 0;
  *any = false;
  if (!(shrunk || overlapping || flipped) || round == MOST_ROUNDS || !self->convergence.converged ||
      !self->outline_convergence.converged)
    return true;
  triangle_mesh *mesh = &self->surface.mesh;
  change *changes = NEW_ZEROED(ctx, change, self->atlas.chart_count);
  if (!changes || !group_corners(ctx, mesh) ||
      (shrunk && !repair_area_collapse(ctx, self, round >= EARLY_ROUNDS, changes)) ||
      (overlapping && !separate_overlaps(ctx, self, changes)) ||
      (flipped && !mend_flips(ctx, self, round >= EARLY_ROUNDS, changes)))
    return false;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const change own = changes[chart_of_triangle(&self->atlas, mesh, triangle)];
    self->settled[triangle] &= own != SOLVE_AGAIN;
    *any |= own != UNCHANGED;
  }
  release(ctx, changes);
  return true;
}

static void report_repairs(context *ctx, const repairs *done, int64_t degenerate) {
  const struct {
    int64_t count;
    const char *what;
  } all[] = {{done->reversed_triangles, "triangles turned to match their neighbours"},
             {done->nonmanifold_edges, "non-manifold edges split"},
             {done->twisted_edges, "edges cut where it is one-sided"},
             {done->nonmanifold_edges || done->twisted_edges ? 0 : done->pinched_vertices,
              "non-manifold vertices split"},
             {done->collapsed_triangles + degenerate, "triangles without area passed over"}};
  char text[400] = "";
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (all[i].count > 0)
      snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s: %" PRId64, *text ? "; " : "",
               all[i].what, all[i].count);
  if (*text)
    warn(ctx, "Repaired the surface (%s).", text);
}

static double stretch_of(const distortion *measured) {
  return sqrt(measured->shrinkage * measured->mapped_area) / measured->area;
}

static void warn_of_poor_atlas(context *ctx, const layout *self) {
  const arete_parameterization_options *options = self->options;
  const double reached = stretch_of(&self->measured), rounding = 1e-4;
  if (options->boundary == ARETE_BOUNDARY_AUTOMATIC && options->cuts == ARETE_CUTS_AUTOMATIC &&
      reached > options->maximum_stretch + rounding)
    warn(ctx, "The stretch is %.5g, above MaximumStretch. %s", reached,
         self->pin ? "Move the pins, use fewer, or add seams."
                   : "Some triangles are too small or thin for the texture's floats: remove stray "
                     "points, or remesh the surface.");
  if (self->pin && self->measured.mapped_area < 0.01)
    warn(ctx,
         "The pins leave the charts only %.2g %% of the texture. Move them apart, or a lone one "
         "inwards.",
         100 * self->measured.mapped_area);
}

static void warn_of_faults(context *ctx, const layout *self) {
  const distortion *measured = &self->measured;
  const char *remedy = self->options->cuts != ARETE_CUTS_AUTOMATIC ? "Set Cuts to Automatic."
                                                                   : "Remesh the surface.";
  const bool shrunk = self->options->cuts == ARETE_CUTS_AUTOMATIC &&
                      has_severe_collapse(measured->collapsed_area, measured->area);
  if (measured->flipped > 0)
    warn(ctx, "%" PRId64 " triangles are flipped or have no area in the UV map. %s",
         measured->flipped,
         self->options->weights != ARETE_WEIGHTS_AUTOMATIC ? "Set Weights and Cuts to Automatic."
                                                           : remedy);
  if (shrunk)
    warn(ctx,
         "%.0f %% of the surface gets less than a hundredth of its fair share of the texture (see "
         "AreaDistortion). %s",
         100 * measured->collapsed_area / measured->area, remedy);
  if (self->faulty_charts > 0 && measured->flipped == 0)
    warn(ctx, "%d charts overlap themselves. %s", self->faulty_charts, remedy);
  warn_of_poor_atlas(ctx, self);
  if (self->forced_cuts > 0)
    warn(ctx,
         "The surface would fold or overlap with Topology Only, so it was divided further. Give it "
         "seams, or set Cuts to Automatic.");
  if (self->padding < self->options->chart_padding)
    warn(ctx,
         "ChartPadding was lowered to %.2g, to leave room for %d charts. If the pieces belong "
         "together, merge their points with Clean.",
         self->padding, self->atlas.chart_count);
}

static bool lay_out_harmonically(context *ctx, layout *self) {
  triangle_mesh *mesh = &self->surface.mesh;
  self->concession = NEW_ZEROED(ctx, uint8_t, mesh->triangle_count);
  int32_t *vertex_before = NULL;
  for (int round = 0; !failed(ctx); round++) {
    /* The number of rounds is not known, so each takes a fifth of the progress that is left. */
    begin_stage(ctx, 1 - 0.9 * pow(0.8, round), 1 - 0.9 * pow(0.8, round + 1));
    if (!cut_into_disks(ctx, &self->surface, self->settled, &self->atlas) ||
        !flatten_charts(ctx, self, vertex_before))
      return false;
    release(ctx, vertex_before);
    bool *settled = self->settled;
    FOR_EACH_ITEM (ctx, mesh->triangle_count, triangle)
      settled[triangle] = true;
    bool again = false;
    if (!pack_charts(ctx, self) || !find_overlaps(ctx, self) || !measure_distortion(ctx, self) ||
        !repair_charts(ctx, self, round, &again))
      return false;
    if (!again)
      break;
    if (!(vertex_before = COPY(ctx, mesh->vertex, 3 * (int64_t)mesh->triangle_count)))
      return false;
    split_vertices(ctx, mesh);
  }
  if (!self->outline_convergence.converged)
    self->convergence = self->outline_convergence;
  return !failed(ctx);
}

/* A solve that a low limit or a slow method of the caller's ended has not broken down. */
static bool has_broken_down(const layout *self) {
  const arete_convergence *report = &self->convergence;
  return !report->converged && (report->broke_down || !isfinite(report->residual) ||
                                report->iterations < self->options->solver.maximum_iterations ||
                                (self->options->method == ARETE_LAPLACE_AUTOMATIC &&
                                 report->iterations >= solver_defaults(0).maximum_iterations));
}

static bool lay_out(context *ctx, layout *self) {
  const arete_parameterization_options *options = self->options;
  const int32_t triangles = self->surface.mesh.triangle_count;
  if (!(self->settled = NEW_ZEROED(ctx, bool, triangles)))
    return false;
  if (options->boundary == ARETE_BOUNDARY_AUTOMATIC)
    return lay_out_with_low_distortion(ctx, self);
  use_device(ctx, MAP_FEATURE, self->surface.mesh.vertex_count,
             2e-6 * self->surface.mesh.vertex_count);
  if (!lay_out_harmonically(ctx, self))
    return false;
  const bool broke_down = has_broken_down(self);
  if (broke_down)
    memset(self->settled, 0, (size_t)triangles * sizeof(bool));
  else if (self->convergence.converged && !unsettle_faulty_charts(ctx, self))
    return false;
  /* That pair asks for the plain harmonic map, whatever it does. */
  const bool is_plain =
      options->boundary == ARETE_BOUNDARY_CIRCLE && options->cuts == ARETE_CUTS_TOPOLOGY_ONLY;
  if (!broke_down && (self->faulty_charts == 0 || is_plain))
    return true;
  warn(ctx, "Repaired the map: %s, and were made as with the Automatic boundary.",
       broke_down ? "its charts could not be solved" : "some charts overlapped");
  /* Its tasks run on the CPU. */
  const struct device *chosen = ctx->device;
  ctx->device = NULL;
  lay_out_with_low_distortion(ctx, self);
  ctx->device = chosen;
  return !failed(ctx);
}

/* Whether a cell names three points, wherever they lie. */
static bool has_polygons(const arete_surface *surface) {
  for (int kind = 0; kind < 2; kind++) {
    const arete_cells *cells = kind ? &surface->strips : &surface->polygons;
    for (int64_t cell = 0; cell < cells->count; cell++)
      for (int64_t at = cell_start(cells, cell); at + 2 < cell_start(cells, cell + 1); at++) {
        const int64_t a = cell_point(cells, at), b = cell_point(cells, at + 1),
                      c = cell_point(cells, at + 2);
        if (a != b && b != c && c != a)
          return true;
      }
  }
  return false;
}

/* For a surface all of whose faces have collapsed. */
static bool export_unmapped(context *ctx, const arete_surface *surface, layout *self,
                            arete_parameterization_result *result) {
  if (!has_polygons(surface))
    return refuse(
        ctx,
        "The surface has no polygon with three distinct points. Use a surface with some area.");
  warn(ctx,
       "The faces have no width, so none belongs to a chart. If they come from Ribbon or Tube, "
       "raise its Width or Radius.");
  result->convergence.converged = true;
  result->stretch = 1;
  self->uv = NEW_ZEROED(ctx, float, 2 * (int64_t)self->surface.mesh.vertex_count);
  return export_layout(ctx, surface, self, result);
}

bool parameterize(context *ctx, const arete_surface *surface,
                  const arete_parameterization_options *options,
                  arete_parameterization_result *result) {
  const int64_t cells = surface->polygons.count + surface->strips.count;
  if (!check_options(ctx, options))
    return false;
  if (surface->points.count == 0 && cells == 0)
    return result->convergence.converged = true;
  layout self = {.options = options, .outline_convergence.converged = true};
  begin_stage(ctx, 0, 0.1);
  const bool is_automatic = options->boundary == ARETE_BOUNDARY_AUTOMATIC;
  if (!require_memory(ctx, (is_automatic ? BYTES_IF_AUTOMATIC : BYTES_PER_TRIANGLE) * (double)cells,
                      "Apply Decimate first.") ||
      !build_manifold(ctx, surface, options->reorder, &self.surface))
    return false;
  if (self.surface.mesh.triangle_count == 0)
    return export_unmapped(ctx, surface, &self, result);
  if (!cut_given_seams(ctx, surface, &self) || !read_pins(ctx, surface, &self))
    return false;
  /* It is quick to make again, and the solve is the peak of the memory. */
  release(ctx, self.surface.mesh.first_triangle);
  if (!lay_out(ctx, &self) || !count_triangles(ctx, surface, &self.surface.mesh))
    return false;
  report_repairs(ctx, &self.surface.repaired, self.measured.degenerate);
  /* The relaxation has no tolerance to meet: its map is judged instead. */
  const bool was_relaxed = self.least_height > 0;
  if (!was_relaxed && !report_convergence(ctx, &options->solver, &self.convergence,
                                          options->method == ARETE_LAPLACE_AUTOMATIC
                                              ? "If the mesh has very thin triangles, remesh it."
                                              : "Or set Solver to Automatic."))
    return false;
  if (self.convergence.converged)
    warn_of_faults(ctx, &self);
  result->convergence = self.convergence;
  result->chart_count = self.atlas.chart_count;
  const distortion *measured = &self.measured;
  result->stretch = stretch_of(measured);
  result->coverage = measured->mapped_area;
  result->true_size =
      sqrt(measured->area / greater(measured->mapped_area, 1e-300)) / self.surface.scale;
  result->flipped_triangles = self.measured.flipped;
  return export_layout(ctx, surface, &self, result);
}
