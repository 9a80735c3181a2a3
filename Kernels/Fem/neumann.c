#include "Fem/neumann.h"

void add_boundary_point(boundary_integral *self, const boundary_point *at) {
  const constrained_parts *parts = self->parts;
  const bool counts =
      at->element >= 0 && (!parts || parts->constrained[parts->part_of[at->element]]);
  self->found.selected_area += at->area;
  self->found.counted_area += counts ? at->area : 0;
  if (!counts || !self->flux)
    return;
  const int components = self->where->space->components;
  const vec3 flux = scale3(self->factor * at->area, self->flux(self->where, at));
  self->found.total = add3(self->found.total, flux);
  self->found.across += fabs(flux.z);
  for (int k = 0; k < at->count; k++)
    for (int axis = 0; axis < components; axis++) {
      const double share = at->shape[k] * flux.at[axis];
      if (fabs(at->shape[k]) > 1e-9)
        self->last_condition[at->node[k]] = (int16_t)self->where->index;
      ((double *)self->sums.data)[(int64_t)components * at->node[k] + axis] += share;
      self->found.size += fabs(share);
      if (condition_of(self->constraints, components, at->node[k], axis) < 0)
        self->found.on_free_unknowns += fabs(share);
    }
}

bool integrate_over_boundary(context *ctx, selector *where, boundary_integral *self) {
  self->where = where;
  where->space->boundary->visit_faces(where, self);
  if (!where->loose && (where->loose = on_every_rank(ctx, self->found.selected_area == 0)))
    where->space->boundary->visit_faces(where, self);
  return SUM_OVER_RANKS(ctx, &self->found, 1);
}
