#include "Fem/constraints.h"

void take_marked_values(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                        const constraints *self) {
  FOR_EACH_ITEM (ctx, self->count, i) {
    const int64_t unknown = self->unknown[i], node = node_of_unknown(space, unknown);
    const bool marked = marks->axes[node] >> (unknown - space->components * node) & 1;
    self->condition[i] = (int16_t)(marked ? marks->condition[unknown] : -1);
    self->value[i] = marked ? marks->value[unknown] : 0;
  }
}

/* Only counts them if `unknown` is NULL. */
static int64_t list_span(const fem_space *space, const uint8_t *axes, int span, int64_t *unknown) {
  int64_t count = 0;
  FOR_IN_SPAN (space->elements.node_count, span, node) {
    for (uint64_t eight; node + 8 < node_end; node += 8) {
      memcpy(&eight, axes + node, sizeof eight);
      if (eight)
        break;
    }
    for (unsigned rest = axes[node]; rest; rest &= rest - 1, count++)
      if (unknown)
        unknown[count] = space->components * node + __builtin_ctz(rest);
  }
  return count;
}

bool list_constraints(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                      constraints *self) {
  const int64_t nodes = space->elements.node_count;
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, nodes, span)
    before[span] = list_span(space, self->axes, span, NULL);
  const int64_t count = totals_before(before, nodes);
  RELEASE(ctx, self->unknown, self->condition, self->value);
  *self = (constraints){self->axes, count, NEW(ctx, int64_t, count), NEW(ctx, int16_t, count),
                        NEW(ctx, double, count)};
  if (failed(ctx))
    return false;
  FOR_EACH_SPAN (ctx, nodes, span)
    list_span(space, self->axes, span, self->unknown + before[span]);
  take_marked_values(ctx, space, marks, self);
  return true;
}

static bool has_marked_node(const connectivity *elements, const uint8_t *axes, int64_t element) {
  unsigned any = 0;
  for (int k = 0, size = size_of_element(elements, element); k < size; k++)
    any |= axes[nodes_of(elements, element)[k]];
  return any;
}

bool find_constrained_parts(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                            constrained_parts *self) {
  const connectivity *elements = &space->elements;
  int32_t count = 0, *part = space->methods->number_parts(ctx, space, &count);
  bool *constrained = NEW_ZEROED(ctx, bool, count), all = true;
  if (!part || !constrained)
    return false;
  FOR_EACH_ITEM (ctx, elements->count, element)
    if (!__atomic_load_n(&constrained[part[element]], __ATOMIC_RELAXED) &&
        has_marked_node(elements, marks->axes, element))
      __atomic_store_n(&constrained[part[element]], true, __ATOMIC_RELAXED);
  mark_over_ranks(ctx, constrained, count);
  for (int32_t i = 0; i < count; i++)
    all &= constrained[i];
  const int64_t doubtful = all ? 0 : elements->count;
  int64_t loose[MOST_SPANS];
  FOR_EACH_SPAN (ctx, doubtful, span) {
    int64_t own = 0;
    FOR_IN_SPAN (doubtful, span, element)
      own += !constrained[part[element]];
    loose[span] = own;
  }
  *self = (constrained_parts){part, count, constrained,
                              total_count(ctx, totals_before(loose, doubtful)), 0};
  self->elements = total_count(ctx, elements->count);
  return !failed(ctx);
}

bool sum_by_condition(context *ctx, const fem_space *space, const constraints *self,
                      const double *forces, int condition_count, vec3 *sums) {
  /* Fewer spans where the conditions are many, since each has a sum for all of them. */
  const int64_t stride = condition_count + 3,
                spans = min64(span_count(self->count), 1 + self->count / stride);
  vec3 *of_span = NEW_ZEROED(ctx, vec3, spans * stride);
  if (!of_span)
    return false;
#pragma omp parallel for schedule(dynamic) num_threads(span_team(ctx, self->count))
  for (int64_t span = 0; span < spans; span++)
    for (int64_t i = self->count * span / spans, end = self->count * (span + 1) / spans; i < end;
         i++) {
      const int64_t unknown = self->unknown[i],
                    axis = unknown - space->components * node_of_unknown(space, unknown);
      if (self->condition[i] >= 0 && owns_unknown(space->halo, unknown))
        of_span[span * stride + self->condition[i]].at[axis] += forces[i];
    }
  for (int64_t span = 0; span < spans; span++)
    for (int index = 0; index < condition_count; index++)
      sums[index] = add3(sums[index], of_span[span * stride + index]);
  release(ctx, of_span);
  return SUM_OVER_RANKS(ctx, sums, (int64_t)condition_count);
}

void measure_forces(context *ctx, const fem_space *space, const constraints *self,
                    const double *forces, vector load, double *on_pins, double *elsewhere) {
  const vector fetched = new_vector(ctx, load.size, DOUBLE);
  double sums[2] = {0, 0};
  transfer_vector(ctx, load, fetched);
  const int64_t count = failed(ctx) ? 0 : load.size;
  double sizes[MOST_SPANS];
  FOR_EACH_SPAN (ctx, count, span) {
    double sum = 0;
    FOR_IN_SPAN (count, span, i)
      sum += owns_unknown(space->halo, i) ? fabs(read_entry(fetched, i)) : 0;
    sizes[span] = sum;
  }
  for (int span = 0; span < span_count(count); span++)
    sums[0] += sizes[span];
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
#pragma omp parallel for num_threads(span_team(ctx, self->count)) reduction(| : any)
  for (int64_t i = 0; i < self->count; i++)
    any |= values[i] != 0;
  return on_any_rank(ctx, any);
}
