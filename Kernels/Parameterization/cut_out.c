#include "Parameterization/chart_repair.h"

/* A triangle between two labelled ones is a tooth of the outline, and joins them. */
static bool should_join(const manifold *surface, const uint8_t *label, int32_t triangle) {
  int beside = 0;
  for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
    const int32_t twin = surface->mesh.twin[edge];
    beside += twin >= 0 && label[twin / 3] ? 1 + is_diagonal(surface, edge, twin) : 0;
  }
  return beside >= 2;
}

static bool grow_labels(context *ctx, const manifold *surface, uint8_t *label) {
  int32_t *queue = NEW(ctx, int32_t, surface->mesh.triangle_count), count = 0;
  for (int32_t triangle = 0; queue && triangle < surface->mesh.triangle_count; triangle++)
    if (label[triangle])
      queue[count++] = triangle;
  for (int32_t done = 0; done < count; done++)
    for (int32_t edge = 3 * queue[done]; edge < 3 * queue[done] + 3; edge++) {
      const int32_t twin = surface->mesh.twin[edge];
      if (twin >= 0 && !label[twin / 3] && should_join(surface, label, twin / 3)) {
        label[twin / 3] = 1;
        queue[count++] = twin / 3;
      }
    }
  release(ctx, queue);
  return queue;
}

/* Marks the charts that it cuts, and passes over those that are marked already. */
static void cut_between(layout *self, const uint8_t *label, to_solve parts, uint8_t mark,
                        uint8_t *marks) {
  triangle_mesh *mesh = &self->surface.mesh;
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
    if (mesh->twin[edge] < 0 || label[edge / 3] == label[mesh->twin[edge] / 3])
      continue;
    uint8_t *own = &marks[chart_of_triangle(&self->atlas, mesh, edge / 3)];
    if (*own == 0 || *own == mark) {
      *own = mark;
      cut_edge(mesh, edge);
    }
  }
  for (int32_t triangle = 0; parts == SOLVE_LABELLED && triangle < mesh->triangle_count; triangle++)
    if (label[triangle] && marks[chart_of_triangle(&self->atlas, mesh, triangle)] == mark)
      self->settled[triangle] = false;
}

bool cut_out_labelled(context *ctx, layout *self, const uint8_t *label, to_solve parts,
                      change *changes) {
  uint8_t *grown = COPY(ctx, label, self->surface.mesh.triangle_count);
  uint8_t *marks = NEW_ZEROED(ctx, uint8_t, self->atlas.chart_count);
  if (!grown || !marks || !grow_labels(ctx, &self->surface, grown))
    return false;
  cut_between(self, grown, parts, 1, marks);
  /* Where the labels have grown over a whole chart. */
  cut_between(self, label, parts, 2, marks);
  for (int32_t c = 0; c < self->atlas.chart_count; c++)
    if (marks[c] && changes[c] != SOLVE_AGAIN)
      changes[c] = parts == SOLVE_BOTH ? SOLVE_AGAIN : CUT_IN_PLACE;
  RELEASE(ctx, grown, marks);
  return true;
}
