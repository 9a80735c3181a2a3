#include "Fem/constraints.h"

void take_marked_values(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                        const constraints *self) {
  FOR_EACH_ITEM (ctx, self->count, i) {
    const int64_t unknown = self->unknown[i], node = node_of_unknown(space, unknown);
    const bool marked = marks->axes[node] >> (unknown - space->components * node) & 1;
    self->condition[i] = (int16_t)(marked ? marks->condition[unknown] : -1);
    self->value[i] = marked ? marks->value[unknown] : 0;
  }
  FOR_EACH_ITEM (ctx, self->slanted.count, i)
    self->value[self->count + i] = marks->slanted.all[i].value;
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
  const slants *given = &marks->slanted;
  RELEASE(ctx, self->unknown, self->condition, self->value, self->slanted.all, self->slanted.first);
  *self = (constraints){self->axes, count, NEW(ctx, int64_t, count), NEW(ctx, int16_t, count),
                        .value = NEW(ctx, double, count + given->count)};
  if (given->first)
    self->slanted =
        (slants){given->count, COPY(ctx, given->all, given->count), COPY(ctx, given->first, nodes)};
  if (failed(ctx))
    return false;
  FOR_EACH_SPAN (ctx, nodes, span)
    list_span(space, self->axes, span, self->unknown + before[span]);
  take_marked_values(ctx, space, marks, self);
  return true;
}

static bool has_marked_node(const connectivity *elements, const dirichlet_marks *marks,
                            int64_t element) {
  unsigned any = 0;
  for (int k = 0, size = size_of_element(elements, element); k < size; k++)
    any |= marks->axes[nodes_of(elements, element)[k]] |
           has_slant(&marks->slanted, nodes_of(elements, element)[k]);
  return any;
}

bool find_constrained_parts(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                            constrained_parts *self) {
  const connectivity *elements = &space->elements;
  int32_t count = 0, *part = space->methods->number_parts(ctx, space, &count);
  bool *constrained = NEW_ZEROED(ctx, bool, count);
  if (!part || !constrained)
    return false;
  FOR_EACH_ITEM (ctx, elements->count, element)
    if (!__atomic_load_n(&constrained[part[element]], __ATOMIC_RELAXED) &&
        has_marked_node(elements, marks, element))
      __atomic_store_n(&constrained[part[element]], true, __ATOMIC_RELAXED);
  mark_over_ranks(ctx, constrained, count);
  *self =
      (constrained_parts){part, count, constrained, .elements = total_count(ctx, elements->count)};
  return count_loose_elements(ctx, space, self);
}

bool count_loose_elements(context *ctx, const fem_space *space, constrained_parts *self) {
  bool all = true;
  for (int32_t i = 0; i < self->count; i++)
    all &= self->constrained[i];
  const int64_t doubtful = all ? 0 : space->elements.count;
  int64_t loose[MOST_SPANS];
  FOR_EACH_SPAN (ctx, doubtful, span) {
    int64_t own = 0;
    FOR_IN_SPAN (doubtful, span, element)
      own += !self->constrained[self->part_of[element]];
    loose[span] = own;
  }
  self->loose_elements = total_count(ctx, totals_before(loose, doubtful));
  return !failed(ctx);
}

static void add_force(vec3 position, vec3 force, resultant *sum) {
  *sum = (resultant){add3(sum->force, force), add3(sum->moment, cross3(position, force))};
}

static vec3 along_axis(int64_t axis, double size) {
  return make3(axis == 0 ? size : 0, axis == 1 ? size : 0, axis == 2 ? size : 0);
}

/* A slant's force acts along its normal. It takes its parts along the node's other constraints from
 * those, last first. */
static void add_slanted_forces(const fem_space *space, const constraints *self, int32_t first,
                               const double *forces, resultant *sums) {
  const slant *own = self->slanted.all + first;
  const vec3 position = space->methods->position(space, own->node);
  vec3 taken = {0};
  int count = 0;
  EACH_SLANT (next, &self->slanted, own->node) {
    count++;
  }
  while (count-- > 0) {
    const slant *at = own + count;
    const vec3 force = scale3((forces[self->count + first + count] - dot3(taken, at->direction)) /
                                  dot3(at->normal, at->direction),
                              at->normal);
    add_force(position, force, &sums[at->condition]);
    taken = add3(taken, force);
  }
  for (int axis = 0; axis < space->components; axis++) {
    const int condition = condition_of(self, space->components, own->node, axis);
    if (condition >= 0)
      add_force(position, along_axis(axis, -taken.at[axis]), &sums[condition]);
  }
}

static void add_held_force(const fem_space *space, const constraints *self, int64_t i,
                           const double *forces, resultant *sums) {
  const int64_t node = i < self->count ? node_of_unknown(space, self->unknown[i])
                                       : self->slanted.all[i - self->count].node;
  if (!owns_node(space, node))
    return;
  if (i >= self->count && self->slanted.first[node] == i - self->count)
    add_slanted_forces(space, self, self->slanted.first[node], forces, sums);
  if (i < self->count && self->condition[i] >= 0)
    add_force(space->methods->position(space, (int32_t)node),
              along_axis(self->unknown[i] - space->components * node, forces[i]),
              &sums[self->condition[i]]);
}

bool sum_by_condition(context *ctx, const fem_space *space, const constraints *self,
                      const double *forces, int condition_count, resultant *sums) {
  /* Fewer spans where the conditions are many, since each has a sum for all of them. */
  const int64_t count = held_count(self), stride = condition_count + 2,
                spans = min64(span_count(count), 1 + count / stride);
  resultant *of_span = NEW_ZEROED(ctx, resultant, spans * stride);
  if (!of_span)
    return false;
#pragma omp parallel for schedule(dynamic) num_threads(span_team(ctx, count))
  for (int64_t span = 0; span < spans; span++)
    for (int64_t i = count * span / spans, end = count * (span + 1) / spans; i < end; i++)
      add_held_force(space, self, i, forces, of_span + span * stride);
  for (int64_t span = 0; span < spans; span++)
    for (int index = 0; index < condition_count; index++) {
      const resultant *part = &of_span[span * stride + index];
      sums[index] =
          (resultant){add3(sums[index].force, part->force), add3(sums[index].moment, part->moment)};
    }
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
  for (int64_t i = 0; i < self->slanted.count; i++)
    sums[0] += owns_node(space, self->slanted.all[i].node) ? fabs(forces[self->count + i]) : 0;
  reduce_over_ranks(ctx, sums, 2, ARETE_SUM);
  *elsewhere = sums[0];
  *on_pins = sums[1];
}

bool any_is_nonzero(context *ctx, const constraints *self, const double *values) {
  bool any = false;
#pragma omp parallel for num_threads(span_team(ctx, self->count)) reduction(| : any)
  for (int64_t i = 0; i < held_count(self); i++)
    any |= values[i] != 0;
  return on_any_rank(ctx, any);
}

void clear_constrained(context *ctx, const constraints *self, vector v) {
  if (!self)
    return;
  FOR_EACH_ITEM (ctx, self->count, i)
    write_entry(v, self->unknown[i], 0);
}

static listed_entries *listed_in(held_entries *self) {
  self->along_axes.index = self->of->unknown;
  self->along_axes.count = self->of->count;
  return &self->along_axes;
}

/* An operator with slants keeps its states on the host. */
void read_held(context *ctx, held_entries *self, vector v, double *values) {
  const slants *slanted = &self->of->slanted;
  read_listed(ctx, listed_in(self), v, values);
  FOR_EACH_ITEM (ctx, slanted->count, i)
    values[self->of->count + i] = dot3(slanted->all[i].direction,
                                       node_vector(v.data, self->components, slanted->all[i].node));
}

void write_held(context *ctx, held_entries *self, const double *values, vector v) {
  write_listed(ctx, listed_in(self), values, v);
  write_slanted(ctx, &self->of->slanted, self->components, values ? values + self->of->count : NULL,
                v);
}
