#include "Fem/neumann.h"

static bool counts(const boundary_integral *self, const boundary_point *at) {
  const constrained_parts *parts = self->parts;
  return at->element >= 0 && (!parts || parts->constrained[parts->part_of[at->element]]);
}

vec3 count_boundary_point(boundary_integral *self, const boundary_point *at) {
  self->found.selected_area += at->area;
  if (!counts(self, at))
    return make3(0, 0, 0);
  self->found.counted_area += at->area;
  self->found.positions = add_scaled3(self->found.positions, at->area, at->position);
  if (self->visit)
    self->visit(self, at);
  if (!self->flux)
    return make3(0, 0, 0);
  const vec3 flux = scale3(at->area, self->flux(self, at));
  self->found.total = add3(self->found.total, flux);
  self->found.moment = add3(self->found.moment, cross3(at->position, flux));
  self->found.across += fabs(flux.z);
  return flux;
}

void add_nodal_load(boundary_integral *self, int32_t node, vec3 share, int held) {
  const int components = self->where->space->components;
  const vec3 along_free = without_slants(&self->constraints->slanted, node, share);
  for (int axis = 0; axis < components; axis++) {
    ((double *)self->sums.data)[(int64_t)components * node + axis] += share.at[axis];
    self->found.size += fabs(share.at[axis]);
    if (!(held >> axis & 1) && condition_of(self->constraints, components, node, axis) < 0)
      self->found.on_free_unknowns += fabs(along_free.at[axis]);
  }
}

void add_boundary_point(boundary_integral *self, const boundary_point *at) {
  const vec3 flux = count_boundary_point(self, at);
  for (int k = 0; counts(self, at) && self->flux && k < at->count; k++) {
    if (fabs(at->shape[k]) > 1e-9)
      self->last_condition[at->node[k]] = (int16_t)self->where->index;
    add_nodal_load(self, at->node[k], scale3(at->shape[k], flux), 0);
  }
}

bool integrate_over_boundary(context *ctx, selector *where, boundary_integral *self) {
  self->where = where;
  self->ctx = ctx;
  where->space->boundary->visit_faces(where, self);
  if (!where->loose && !is_dirichlet(where->region.condition) &&
      (where->loose = on_every_rank(ctx, self->found.selected_area == 0)))
    where->space->boundary->visit_faces(where, self);
  return SUM_OVER_RANKS(ctx, &self->found, 1);
}
