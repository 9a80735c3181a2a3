/* A free mode makes the matrix singular, which a float preconditioner does not survive. So one
 * more unknown is constrained for each. With balanced loads such a pin carries no force. */
#include "Fem/rigid_modes.h"
#include "Core/disjoint_sets.h"
#include "Fem/rigid_body.h"

/* Of the sum of the forces' sizes. A balanced load on a voxel space is this far from balance. */
static const double greatest_imbalance = 1e-4;

/* Sums a member of each body over the ranks. */
static bool sum_bodies(context *ctx, body *bodies, int64_t count, size_t offset, size_t bytes) {
  char *packed = ctx->ranks ? allocate(ctx, count, bytes) : NULL;
  for (int64_t i = 0; packed && i < count; i++)
    memcpy(packed + (size_t)i * bytes, (char *)&bodies[i] + offset, bytes);
  if (packed && reduce_over_ranks(ctx, (double *)packed, count * (int64_t)(bytes / sizeof(double)),
                                  ARETE_SUM))
    for (int64_t i = 0; i < count; i++)
      memcpy((char *)&bodies[i] + offset, packed + (size_t)i * bytes, bytes);
  release(ctx, packed);
  return !failed(ctx);
}
#define SUM_BODIES(ctx, self, member)                                         \
  sum_bodies(ctx, (self)->bodies, (self)->body_count, offsetof(body, member), \
             sizeof(self)->bodies->member)

static bool measure_bodies(context *ctx, const fem_space *space, rigid_bodies *self) {
  body *bodies = self->bodies = NEW_ZEROED(ctx, body, self->body_count);
  if (!bodies)
    return false;
  for (int32_t node = 0; node < space->elements.node_count; node++) {
    if (!owns_node(space, node))
      continue;
    body *own = &bodies[self->body_of[node]];
    own->centre = add3(own->centre, position_of(space, node));
    own->nodes++;
  }
  if (!SUM_BODIES(ctx, self, centre) || !SUM_BODIES(ctx, self, nodes))
    return false;
  for (body *own = bodies; own < bodies + self->body_count; own++) {
    own->centre = scale3(1 / greater(own->nodes, 1), own->centre);
    own->reach = cbrt(own->nodes + 1);
  }
  return true;
}

static void constrain_at(const fem_space *space, body *own, int64_t node) {
  for (int axis = 0; axis < space->components; axis++)
    add_square(own->constrained, 1, row_of(space, own, space->components * node + axis));
}

static bool join_over_ranks(context *ctx, int32_t *sets, int32_t count) {
  typedef int32_t join[2];
  list joins = {0};
  for (int32_t i = 0; ctx->ranks && i < count; i++)
    if (sets[i] != i)
      PUSH(ctx, &joins, join, {i, sets[i]});
  if (!pool_items(ctx, &joins, sizeof(join)))
    return false;
  join *all = joins.items;
  for (int64_t i = 0; i < joins.count; i++)
    join_sets(sets, all[i][0], all[i][1]);
  release(ctx, joins.items);
  return true;
}

static bool find_bodies(context *ctx, const fem_space *space, rigid_bodies *parts,
                        rigid_bodies *assemblies) {
  const connectivity *elements = &space->elements;
  int32_t *part_of = space->methods->number_parts(ctx, space, &parts->body_count),
          *assembly_of = new_sets(ctx, parts->body_count);
  parts->body_of = NEW_UNSET(ctx, int32_t, elements->node_count);
  assemblies->body_of = NEW(ctx, int32_t, elements->node_count);
  if (!part_of || !assembly_of || !parts->body_of || !assemblies->body_of)
    return false;
  for (int32_t element = 0; element < elements->count; element++)
    for (int k = 0, size = size_of_element(elements, element); k < size; k++)
      parts->body_of[nodes_of(elements, element)[k]] = part_of[element];
  if (!reduce_shared(ctx, nodes_in(space->halo), parts->body_of, ARETE_INT32, 1, ARETE_MAXIMUM) ||
      !measure_bodies(ctx, space, parts))
    return false;
  for (int32_t element = 0; parts->body_count > 1 && element < elements->count; element++)
    for (int k = 0, size = size_of_element(elements, element); k < size; k++) {
      const int32_t node = nodes_of(elements, element)[k], other = parts->body_of[node];
      if (other == part_of[element])
        continue;
      constrain_at(space, &parts->bodies[other], node);
      constrain_at(space, &parts->bodies[part_of[element]], node);
      join_sets(assembly_of, other, part_of[element]);
    }
  if (!join_over_ranks(ctx, assembly_of, parts->body_count))
    return false;
  assemblies->body_count = number_sets(ctx, assembly_of, parts->body_count);
  for (int32_t node = 0; node < elements->node_count; node++)
    assemblies->body_of[node] = assembly_of[parts->body_of[node]];
  for (int32_t part = 0; part < parts->body_count; part++)
    parts->bodies[part].assembly = assembly_of[part];
  RELEASE(ctx, part_of, assembly_of);
  return measure_bodies(ctx, space, assemblies);
}

static void find_all_free(context *ctx, const fem_space *space, const constraints *fixed,
                          const rigid_bodies *self) {
  for (const int64_t *unknown = fixed->unknown; unknown < fixed->unknown + fixed->count;
       unknown++) {
    body *own = &self->bodies[self->body_of[*unknown / space->components]];
    if (owns_unknown(space->halo, *unknown))
      add_square(own->constrained, 1, row_of(space, own, *unknown));
  }
  SUM_BODIES(ctx, self, constrained);
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++)
    if (own->nodes >= 3)
      find_free(own, space->components);
}

/* The motions of an assembly's largest part are the assembly's own. */
static bool leave_out_largest(context *ctx, const rigid_bodies *parts, int32_t assembly_count) {
  int32_t *largest = NEW_UNSET(ctx, int32_t, assembly_count);
  for (int32_t part = 0; largest && part < parts->body_count; part++) {
    int32_t *own = &largest[parts->bodies[part].assembly];
    *own = *own < 0 || parts->bodies[part].nodes > parts->bodies[*own].nodes ? part : *own;
  }
  for (int32_t i = 0; largest && i < assembly_count; i++)
    parts->bodies[largest[i]].free_count = 0;
  release(ctx, largest);
  return largest;
}

static double weight_of(const fem_space *space, int64_t unknown) {
  return space->node_weight ? space->node_weight[unknown / space->components] : 1;
}

/* Subtracts the field's part along the free modes, which stays in each body's `sum`. */
static void project(context *ctx, const fem_space *space, const rigid_bodies *self, bool is_load,
                    bool translations_only, double *field) {
  const int64_t unknowns = unknown_count(space);
  for (int32_t i = 0; i < self->body_count; i++)
    self->bodies[i].sum = (rigid_mode){{0}};
  for (int64_t unknown = 0; unknown < unknowns; unknown++) {
    body *own = &self->bodies[self->body_of[unknown / space->components]];
    if (field[unknown] != 0 && owns_unknown(space->halo, unknown))
      add_scaled6(&own->sum, field[unknown] * (is_load ? 1 : weight_of(space, unknown)),
                  row_of(space, own, unknown));
  }
  SUM_BODIES(ctx, self, sum);
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++) {
    const rigid_mode moments = own->sum;
    own->sum = (rigid_mode){{0}};
    for (int i = 0; i < (translations_only ? own->free_translations : own->free_count); i++)
      add_scaled6(&own->sum, dot6(own->free[i], moments), own->free[i]);
  }
  for (int64_t unknown = 0; unknown < unknowns; unknown++) {
    const body *own = &self->bodies[self->body_of[unknown / space->components]];
    field[unknown] -=
        (is_load ? weight_of(space, unknown) : 1) * dot6(own->sum, row_of(space, own, unknown));
  }
}

static bool check_balance(context *ctx, const fem_space *space, const body *own) {
  if (sqrt(own->mass[0].at[0] * product(own->mass, own->sum, own->sum)) <=
      greatest_imbalance * own->load_size)
    return true;
  const vec3 linear = from_doubles(own->sum.at), angular = from_doubles(own->sum.at + 3);
  bool translates = false;
  for (int axis = 0; axis < space->components; axis++)
    translates |=
        own->constrained[axis].at[axis] == 0 && fabs(linear.at[axis]) > 0.05 * length3(angular);
  const vec3 direction = unit3(to_world_axes(space, translates ? linear : angular));
  const vec3 place = to_world(space, own->centre);
  return refuse(ctx,
                "The loads would make the part around (%.4g, %.4g, %.4g) %s %c without limit, "
                "since no support holds that motion. Add a support, hold more Axes, or hold a "
                "wider Region, such as a Face.",
                place.x, place.y, place.z, translates ? "slide along" : "turn about",
                'X' + largest_axis(direction));
}

static bool any_is_free(const rigid_bodies *self) {
  bool any = false;
  for (int32_t i = 0; i < self->body_count; i++)
    any |= self->bodies[i].free_count > 0;
  return any;
}

static bool orthonormalise_modes(context *ctx, const fem_space *space, const rigid_bodies *self) {
  for (int64_t unknown = 0; unknown < unknown_count(space); unknown++) {
    body *own = &self->bodies[self->body_of[unknown / space->components]];
    if (own->free_count > 0 && owns_unknown(space->halo, unknown))
      add_square(own->mass, weight_of(space, unknown), row_of(space, own, unknown));
  }
  if (!SUM_BODIES(ctx, self, mass))
    return false;
  for (int32_t i = 0; i < self->body_count; i++)
    orthonormalise_free(&self->bodies[i]);
  return true;
}

static bool balance_on(context *ctx, const fem_space *space, const rigid_bodies *self,
                       vector load) {
  if (!any_is_free(self))
    return true;
  for (int32_t i = 0; i < self->body_count; i++)
    self->bodies[i].load_size = 0;
  for (int64_t unknown = 0; unknown < load.size; unknown++)
    if (owns_unknown(space->halo, unknown))
      self->bodies[self->body_of[unknown / space->components]].load_size +=
          fabs(read_entry(load, unknown));
  if (!SUM_BODIES(ctx, self, load_size))
    return false;
  project(ctx, space, self, true, false, load.data);
  for (int32_t i = 0; i < self->body_count; i++)
    if (!check_balance(ctx, space, &self->bodies[i]))
      return false;
  return true;
}

bool balance_load(context *ctx, const fem_space *space, const rigid_modes *self, vector load) {
  return balance_on(ctx, space, &self->parts, load) &&
         balance_on(ctx, space, &self->assemblies, load);
}

/* Leaves each body's best pin with one rank, and -1 with the others. All get its row in `sum`. */
static bool choose_pins(context *ctx, const fem_space *space, const rigid_bodies *self) {
  const int64_t count = self->body_count;
  double *best = NEW(ctx, double, count), *winner = NEW(ctx, double, count);
  if (!best || !winner)
    return false;
  for (int64_t i = 0; i < count; i++)
    best[i] = self->bodies[i].pin_score;
  reduce_over_ranks(ctx, best, count, ARETE_MAXIMUM);
  for (int64_t i = 0; i < count; i++)
    winner[i] = self->bodies[i].pin_score == best[i] ? own_rank(ctx) : rank_count(ctx);
  reduce_over_ranks(ctx, winner, count, ARETE_MINIMUM);
  for (int64_t i = 0; i < count; i++) {
    body *own = &self->bodies[i];
    own->pin_score = best[i];
    own->pin = best[i] > 0 && winner[i] == own_rank(ctx) ? own->pin : -1;
    own->sum = own->pin < 0 ? (rigid_mode){{0}} : row_of(space, own, own->pin);
  }
  RELEASE(ctx, best, winner);
  return !failed(ctx) && SUM_BODIES(ctx, self, sum);
}

/* Gaussian elimination on the free modes: each is pinned where it moves a firm node most, and the
 * later ones are made to vanish there. */
static bool pin_modes(context *ctx, const fem_space *space, const rigid_bodies *self,
                      const float *firmness, uint8_t *axes) {
  body *bodies =
      orthonormalise_modes(ctx, space, self) ? COPY(ctx, self->bodies, self->body_count) : NULL;
  if (!bodies)
    return false;
  for (int k = 0; k < 6; k++) {
    for (int64_t unknown = 0; unknown < unknown_count(space); unknown++) {
      body *own = &bodies[self->body_of[unknown / space->components]];
      const double firm = firmness[unknown / space->components],
                   score = k < own->free_count && owns_unknown(space->halo, unknown)
                               ? firm * firm * firm *
                                     fabs(dot6(own->free[k], row_of(space, own, unknown)))
                               : 0;
      own->pin = score > own->pin_score ? unknown : own->pin;
      own->pin_score = greater(score, own->pin_score);
    }
    if (!choose_pins(ctx, space, &(rigid_bodies){NULL, bodies, self->body_count}))
      return false;
    for (body *own = bodies; own < bodies + self->body_count; own->pin_score = 0, own++) {
      if (own->pin_score == 0)
        continue;
      const rigid_mode row = own->sum;
      for (int later = k + 1; later < own->free_count; later++)
        add_scaled6(&own->free[later], -dot6(own->free[later], row) / dot6(own->free[k], row),
                    own->free[k]);
      if (own->pin >= 0)
        axes[own->pin / space->components] |= (uint8_t)(1 << own->pin % space->components);
    }
  }
  release(ctx, bodies);
  return reduce_shared(ctx, nodes_in(space->halo), axes, ARETE_UINT8, 1, ARETE_MAXIMUM);
}

static bool pin_all(context *ctx, const fem_space *space, const rigid_modes *self, uint8_t *axes) {
  const connectivity *elements = &space->elements;
  const rigid_bodies *parts = &self->parts;
  float *firmness = NEW_ZEROED(ctx, float, elements->node_count);
  for (int32_t element = 0; firmness && element < elements->count; element++)
    for (int k = 0, size = size_of_element(elements, element); k < size; k++)
      firmness[nodes_of(elements, element)[k]] +=
          space->node_weight ? space->node_weight[nodes_of(elements, element)[k]]
                             : space->scale[element];
  if (!firmness ||
      !reduce_shared(ctx, nodes_in(space->halo), firmness, ARETE_FLOAT32, 1, ARETE_SUM) ||
      (any_is_free(parts) && !pin_modes(ctx, space, parts, firmness, axes)))
    return false;
  for (int32_t node = 0; node < elements->node_count; node++)
    firmness[node] = parts->bodies[parts->body_of[node]].free_count > 0 ? 0 : firmness[node];
  const bool pinned = pin_modes(ctx, space, &self->assemblies, firmness, axes);
  release(ctx, firmness);
  return pinned;
}

static void forget_unless_free(context *ctx, rigid_bodies *self) {
  if (any_is_free(self))
    return;
  RELEASE(ctx, self->body_of, self->bodies);
  *self = (rigid_bodies){0};
}

bool pin_rigid_modes(context *ctx, const fem_space *space, constraints *fixed, rigid_modes *self) {
  if (!find_bodies(ctx, space, &self->parts, &self->assemblies))
    return false;
  find_all_free(ctx, space, fixed, &self->parts);
  find_all_free(ctx, space, fixed, &self->assemblies);
  if (!leave_out_largest(ctx, &self->parts, self->assemblies.body_count) ||
      ((any_is_free(&self->parts) || any_is_free(&self->assemblies)) &&
       !pin_all(ctx, space, self, fixed->axes)))
    return false;
  forget_unless_free(ctx, &self->parts);
  forget_unless_free(ctx, &self->assemblies);
  return true;
}

void remove_rigid_modes(context *ctx, const fem_space *space, const rigid_modes *self,
                        bool translations_only, double *solution) {
  if (any_is_free(&self->assemblies))
    project(ctx, space, &self->assemblies, false, translations_only, solution);
}
