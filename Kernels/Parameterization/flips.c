#include "Parameterization/chart_repair.h"

/* A chart this small is solved again at no cost. */
enum { FEW_TRIANGLES = 50 };

/* So thin that the next packing's rounding may flip it. */
static bool is_marginal(const layout *self, int64_t triangle) {
  const int32_t *vertex = self->surface.mesh.vertex + 3 * triangle;
  double longest = 0;
  for (int k = 0; k < 6; k++)
    longest = greater(longest, fabsf(self->uv[2 * (int64_t)vertex[k / 2] + k % 2] -
                                     self->uv[2 * (int64_t)vertex[(k / 2 + 1) % 3] + k % 2]));
  return self->measured.of_triangle[triangle].area > 0 &&
         2 * self->measured.of_triangle[triangle].mapped <= 2e-7 * longest;
}

/* Flags the charts with a flipped triangle that no other repair has changed. */
static bool *find_flipping_charts(context *ctx, const layout *self, const change *changes) {
  bool *flipping = NEW_ZEROED(ctx, bool, self->atlas.chart_count);
  for (int32_t triangle = 0; flipping && triangle < self->surface.mesh.triangle_count; triangle++) {
    const int32_t c = chart_of_triangle(&self->atlas, &self->surface.mesh, triangle);
    flipping[c] |= changes[c] == UNCHANGED && is_flipped(self->measured.of_triangle[triangle]);
  }
  return flipping;
}

/* The neighbours follow one step behind. Tutte's theorem needs a whole chart. */
static void concede_around(layout *self, const uint8_t *at_vertex, const bool *flipping,
                           const change *changes) {
  const triangle_mesh *mesh = &self->surface.mesh;
  const bool convex = self->options->boundary != ARETE_BOUNDARY_FREE;
  for (int32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
    const int32_t vertex = mesh->vertex[corner], c = self->atlas.chart_of_vertex[vertex];
    const int least = convex && flipping[c] && changes[c] == SOLVE_AGAIN ? POSITIVE : AS_MEASURED;
    self->concession[corner / 3] =
        (uint8_t)max64(self->concession[corner / 3], max64(at_vertex[vertex], least));
  }
}

bool mend_flips(context *ctx, layout *self, bool late, change *changes) {
  const triangle_mesh *mesh = &self->surface.mesh;
  const bool may_cut = self->options->cuts == ARETE_CUTS_AUTOMATIC;
  uint8_t *hopeless = NEW_ZEROED(ctx, uint8_t, mesh->triangle_count);
  uint8_t *at_vertex = NEW_ZEROED(ctx, uint8_t, mesh->vertex_count);
  bool *flipping = find_flipping_charts(ctx, self, changes);
  if (!hopeless || !at_vertex || !flipping)
    return false;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const int32_t c = chart_of_triangle(&self->atlas, mesh, triangle);
    if (!flipping[c] || !is_marginal(self, triangle))
      continue;
    uint8_t *concession = &self->concession[triangle];
    const bool hurried = late && may_cut && self->atlas.charts[c].triangle_count > FEW_TRIANGLES;
    hopeless[triangle] = hurried || *concession == HOPELESS;
    if (hopeless[triangle]) {
      *concession = HOPELESS;
      continue;
    }
    changes[c] = SOLVE_AGAIN;
    *concession = late ? HOPELESS : *concession + 1;
    for (int32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++)
      at_vertex[mesh->vertex[corner]] =
          (uint8_t)max64(at_vertex[mesh->vertex[corner]], *concession - 1);
  }
  concede_around(self, at_vertex, flipping, changes);
  if (may_cut &&
      !cut_out_labelled(ctx, self, hopeless, late ? SOLVE_LABELLED : SOLVE_BOTH, changes))
    return false;
  for (int32_t c = 0; may_cut && c < self->atlas.chart_count; c++)
    if (flipping[c] && changes[c] == UNCHANGED && self->atlas.charts[c].settled)
      changes[c] = SOLVE_AGAIN;
  RELEASE(ctx, hopeless, at_vertex, flipping);
  return true;
}
