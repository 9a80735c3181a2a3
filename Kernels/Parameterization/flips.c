#include "Core/memory.h"
#include "Parameterization/remedies.h"

bool mend_flips(context *ctx, layout *self, const distortion *measured, bool *changed) {
  const triangle_mesh *mesh = &self->surface.mesh;
  const bool convex = self->options->boundary != ARETE_BOUNDARY_FREE;
  uint8_t *hopeless = NEW_ZEROED(ctx, uint8_t, mesh->triangle_count);
  uint8_t *at_vertex = NEW_ZEROED(ctx, uint8_t, mesh->vertex_count);
  bool *raised = NEW_ZEROED(ctx, bool, self->atlas.chart_count);
  if (!hopeless || !at_vertex || !raised)
    return false;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const int32_t c = chart_of_triangle(&self->atlas, mesh, triangle);
    if (changed[c] || !is_flipped(measured->of_triangle[triangle]))
      continue;
    hopeless[triangle] = self->concession[triangle] == HOPELESS;
    if (hopeless[triangle])
      continue;
    raised[c] = true;
    const uint8_t next = ++self->concession[triangle];
    for (int32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++)
      at_vertex[mesh->vertex[corner]] = (uint8_t)max64(at_vertex[mesh->vertex[corner]], next - 1);
  }
  /* The neighbours follow one step behind. Tutte's theorem needs a whole chart. */
  for (int32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
    const int32_t vertex = mesh->vertex[corner];
    const int least =
        convex && raised[self->atlas.chart_of_vertex[vertex]] ? POSITIVE : AS_MEASURED;
    self->concession[corner / 3] =
        (uint8_t)max64(self->concession[corner / 3], max64(at_vertex[vertex], least));
  }
  for (int32_t c = 0; c < self->atlas.chart_count; c++)
    changed[c] |= raised[c];
  if (self->options->cuts == ARETE_CUTS_AUTOMATIC &&
      !cut_out_labelled(ctx, self, hopeless, changed))
    return false;
  RELEASE(ctx, hopeless, at_vertex, raised);
  return true;
}
