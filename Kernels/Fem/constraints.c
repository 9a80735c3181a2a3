#include "Fem/constraints.h"

void take_marked_values(const dirichlet_marks *marks, const constraints *self) {
  for (int64_t i = 0; i < self->count; i++) {
    self->condition[i] = marks->condition[self->unknown[i]];
    self->value[i] = self->condition[i] < 0 ? 0 : marks->value[self->unknown[i]];
  }
}

bool list_constraints(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                      constraints *self) {
  list unknowns = {0};
  for (int64_t node = 0; node < space->elements.node_count; node++)
    for (int axis = 0; self->axes[node] >> axis; axis++)
      if (self->axes[node] >> axis & 1)
        PUSH(ctx, &unknowns, int64_t, space->components * node + axis);
  RELEASE(ctx, self->unknown, self->condition, self->value);
  *self = (constraints){self->axes, unknowns.count, unknowns.items,
                        NEW(ctx, int16_t, unknowns.count), NEW(ctx, double, unknowns.count)};
  if (!failed(ctx))
    take_marked_values(marks, self);
  return !failed(ctx);
}

bool find_constrained_parts(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                            constrained_parts *self) {
  const connectivity *elements = &space->elements;
  int32_t count = 0, *part = space->methods->number_parts(ctx, space, &count);
  bool *constrained = NEW_ZEROED(ctx, bool, count);
  int64_t loose = 0;
  if (!part || !constrained)
    return false;
  for (int32_t element = 0; element < elements->count; element++)
    for (int k = 0; !constrained[part[element]] && k < size_of_element(elements, element); k++)
      constrained[part[element]] = marks->axes[nodes_of(elements, element)[k]];
  mark_over_ranks(ctx, constrained, count);
  for (int32_t element = 0; element < elements->count; element++)
    loose += !constrained[part[element]];
  *self = (constrained_parts){part, constrained, total_count(ctx, loose), 0};
  self->elements = total_count(ctx, elements->count);
  return !failed(ctx);
}

bool sum_by_condition(context *ctx, const fem_space *space, const constraints *self,
                      const double *forces, int condition_count, vec3 *sums) {
  for (int64_t i = 0; i < self->count; i++)
    if (self->condition[i] >= 0 && owns_unknown(space->halo, self->unknown[i]))
      sums[self->condition[i]].at[self->unknown[i] % space->components] += forces[i];
  return SUM_OVER_RANKS(ctx, sums, (int64_t)condition_count);
}

void measure_forces(context *ctx, const fem_space *space, const constraints *self,
                    const double *forces, vector load, double *on_pins, double *elsewhere) {
  const vector fetched = new_vector(ctx, load.size, DOUBLE);
  double sums[2] = {0, 0};
  transfer_vector(ctx, load, fetched);
  for (int64_t i = 0; fetched.data && i < load.size; i++)
    sums[0] += owns_unknown(space->halo, i) ? fabs(read_entry(fetched, i)) : 0;
  release_vector(ctx, fetched);
  for (int64_t i = 0; i < self->count; i++)
    sums[self->condition[i] < 0] +=
        owns_unknown(space->halo, self->unknown[i]) ? fabs(forces[i]) : 0;
  reduce_over_ranks(ctx, sums, 2, ARETE_SUM);
  *elsewhere = sums[0];
  *on_pins = sums[1];
}

bool any_is_nonzero(context *ctx, const constraints *self, const double *values) {
  bool any = false;
  for (int64_t i = 0; i < self->count; i++)
    any |= values[i] != 0;
  return on_any_rank(ctx, any);
}
