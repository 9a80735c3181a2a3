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

/* A pass over nodes or unknowns. It is cut into slices, each with its own numbers for every body,
 * so that no sum depends on the number of threads. */
typedef struct body_pass {
  const fem_space *space;
  const rigid_bodies *of;
  int64_t items;
  void (*work)(const struct body_pass *self, int64_t first, int64_t end, void *numbers);
  const void *source;
  int choice;
  int64_t slices, stride; /* set by run_pass */
} body_pass;

/* Returns [slices][stride] numbers, which are about as many as the items at most. */
static double *run_pass(context *ctx, body_pass *self, int64_t numbers_a_body) {
  self->stride = 8 * (self->of->body_count * numbers_a_body / 8 + 1);
  self->slices = min64(span_count(4 * self->items), 1 + 2 * self->items / self->stride);
  double *table = NEW_ZEROED(ctx, double, self->slices * self->stride);
  if (!table)
    return NULL;
#pragma omp parallel for schedule(dynamic) num_threads(self->slices > 1 ? team_size(ctx) : 1)
  for (int64_t slice = 0; slice < self->slices; slice++)
    self->work(self, self->items * slice / self->slices, self->items * (slice + 1) / self->slices,
               table + slice * self->stride);
  return table;
}

/* Adds what a pass finds to a member of each body, and sums that over the ranks. */
static bool add_to_bodies(context *ctx, body_pass pass, size_t offset, size_t bytes) {
  const int64_t width = (int64_t)(bytes / sizeof(double)), count = pass.of->body_count;
  double *table = run_pass(ctx, &pass, width);
  if (!table)
    return false;
#pragma omp parallel for num_threads(span_team(ctx, pass.slices *pass.stride / 8))
  for (int64_t i = 0; i < count; i++) {
    double *sum = (double *)((char *)&pass.of->bodies[i] + offset);
    for (int64_t slice = 0; slice < pass.slices; slice++)
      for (int64_t k = 0; k < width; k++)
        sum[k] += table[slice * pass.stride + i * width + k];
  }
  release(ctx, table);
  return sum_bodies(ctx, pass.of->bodies, count, offset, bytes);
}
#define ADD_TO_BODIES(ctx, member, bytes, ...) \
  add_to_bodies(ctx, (body_pass){__VA_ARGS__}, offsetof(body, member), bytes)

typedef struct node_sum {
  vec3 positions;
  double nodes;
} node_sum;
_Static_assert(offsetof(body, nodes) - offsetof(body, centre) == offsetof(node_sum, nodes),
               "A body begins with its node_sum.");

static void sum_positions(const body_pass *pass, int64_t first, int64_t end, void *numbers) {
  for (int64_t node = first; node < end; node++) {
    if (!owns_node(pass->space, node))
      continue;
    node_sum *own = (node_sum *)numbers + pass->of->body_of[node];
    own->positions = add3(own->positions, position_of(pass->space, node));
    own->nodes++;
  }
}

/* From the sums of their nodes' positions. */
static void place_bodies(const rigid_bodies *self) {
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++) {
    own->centre = scale3(1 / greater(own->nodes, 1), own->centre);
    own->reach = cbrt(own->nodes + 1);
  }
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

typedef struct parted_elements {
  const connectivity *elements;
  const int32_t *part_of;
} parted_elements;

/* A node belongs to the last of the parts that meet there. */
static void claim_nodes(const void *source, void *target, int32_t first, int32_t end) {
  const parted_elements *given = source;
  int32_t *body_of = target;
  for (int32_t element = first; element < end; element++) {
    const int32_t part = given->part_of[element], *node = nodes_of(given->elements, element);
    for (int k = part > 0 ? size_of_element(given->elements, element) : 0; k-- > 0;)
      body_of[node[k]] = (int32_t)max64(body_of[node[k]], part);
  }
}

static bool find_parts(context *ctx, const fem_space *space, const int32_t *part_of,
                       rigid_bodies *parts) {
  const int32_t nodes = space->elements.node_count;
  parts->body_of = NEW_ZEROED(ctx, int32_t, nodes);
  parts->bodies = NEW_ZEROED(ctx, body, parts->body_count);
  if (failed(ctx))
    return false;
  if (parts->body_count > 1)
    space->methods->for_each_run(ctx, space, claim_nodes,
                                 &(parted_elements){&space->elements, part_of}, parts->body_of);
  if (!reduce_shared(ctx, nodes_in(space->halo), parts->body_of, ARETE_INT32, 1, ARETE_MAXIMUM) ||
      !ADD_TO_BODIES(ctx, centre, sizeof(node_sum), space, parts, nodes, .work = sum_positions))
    return false;
  place_bodies(parts);
  return true;
}

/* Parts hold each other at the nodes that they share. Such nodes are few. */
static bool join_at_hinges(context *ctx, const fem_space *space, const int32_t *part_of,
                           const rigid_bodies *parts, int32_t *assembly_of) {
  typedef struct hinge {
    int32_t node, part;
  } hinge;
  const connectivity *elements = &space->elements;
  const int64_t count = parts->body_count > 1 ? elements->count : 0;
  list hinges[MOST_SPANS] = {0};
  FOR_EACH_SPAN (ctx, count, span)
    FOR_IN_SPAN (count, span, element) {
      const int32_t part = part_of[element], *node = nodes_of(elements, element);
      for (int k = 0, size = size_of_element(elements, element); k < size; k++)
        if (parts->body_of[node[k]] != part)
          PUSH(ctx, &hinges[span], hinge, {node[k], part});
    }
  for (int span = 0; span < span_count(count); span++) {
    for (int64_t i = 0; i < hinges[span].count; i++) {
      const hinge at = ((const hinge *)hinges[span].items)[i];
      constrain_at(space, &parts->bodies[parts->body_of[at.node]], at.node);
      constrain_at(space, &parts->bodies[at.part], at.node);
      join_sets(assembly_of, parts->body_of[at.node], at.part);
    }
    release(ctx, hinges[span].items);
  }
  return !failed(ctx) && join_over_ranks(ctx, assembly_of, parts->body_count);
}

/* Without a hinge, the parts become the assemblies. */
static bool find_assemblies(context *ctx, const fem_space *space, const int32_t *part_of,
                            rigid_bodies *parts, rigid_bodies *self) {
  int32_t *assembly_of = new_sets(ctx, parts->body_count);
  if (!assembly_of || !join_at_hinges(ctx, space, part_of, parts, assembly_of))
    return false;
  const int32_t count = number_sets(ctx, assembly_of, parts->body_count);
  if (count == parts->body_count) {
    *self = *parts;
    *parts = (rigid_bodies){0};
  } else {
    *self = (rigid_bodies){NEW(ctx, int32_t, space->elements.node_count),
                           NEW_ZEROED(ctx, body, count), count};
    if (failed(ctx))
      return false;
    FOR_EACH_ITEM (ctx, space->elements.node_count, node)
      self->body_of[node] = assembly_of[parts->body_of[node]];
    for (body *part = parts->bodies; part < parts->bodies + parts->body_count; part++) {
      body *whole = &self->bodies[part->assembly = assembly_of[part - parts->bodies]];
      whole->centre = add_scaled3(whole->centre, part->nodes, part->centre);
      whole->nodes += part->nodes;
    }
    place_bodies(self);
  }
  release(ctx, assembly_of);
  return true;
}

static void sum_constrained(const body_pass *pass, int64_t first, int64_t end, void *numbers) {
  const int64_t *unknown = pass->source;
  for (int64_t i = first; i < end; i++) {
    const int64_t own = pass->of->body_of[node_of_unknown(pass->space, unknown[i])];
    if (owns_unknown(pass->space->halo, unknown[i]))
      add_square((rigid_mode *)numbers + 6 * own, 1,
                 row_of(pass->space, &pass->of->bodies[own], unknown[i]));
  }
}

static bool find_all_free(context *ctx, const fem_space *space, const constraints *fixed,
                          const rigid_bodies *self) {
  if (!ADD_TO_BODIES(ctx, constrained, sizeof(rigid_mode[6]), space, self, fixed->count,
                     sum_constrained, .source = fixed->unknown))
    return false;
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++)
    if (own->nodes >= 3)
      find_free(own, space->components);
  return true;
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

static double weight_of(const fem_space *space, int64_t node) {
  return space->node_weight ? space->node_weight[node] : 1;
}

/* Of a field times each of the six. The choice is whether it is a load, which has no weights. */
static void sum_moments(const body_pass *pass, int64_t first, int64_t end, void *numbers) {
  const fem_space *space = pass->space;
  for (int64_t node = first; node < end; node++) {
    const int32_t index = pass->of->body_of[node];
    const body *own = &pass->of->bodies[index];
    const vec3 value = scale3(pass->choice ? 1 : weight_of(space, node),
                              node_vector(pass->source, space->components, node));
    if (own->free_count == 0 || (value.x == 0 && value.y == 0 && value.z == 0) ||
        !owns_node(space, node))
      continue;
    const vec3 moment = cross3(arm_of(space, own, node), value);
    add_scaled6((rigid_mode *)numbers + index, 1,
                (rigid_mode){{value.x, value.y, value.z, moment.x, moment.y, moment.z}});
  }
}

/* Subtracts the field's part along the free modes, which stays in each body's `sum`. */
static void project(context *ctx, const fem_space *space, const rigid_bodies *self, bool is_load,
                    bool translations_only, double *field) {
  const int64_t nodes = space->elements.node_count;
  bool any = false;
  for (int32_t i = 0; i < self->body_count; i++)
    self->bodies[i].sum = (rigid_mode){{0}};
  if (!ADD_TO_BODIES(ctx, sum, sizeof(rigid_mode), space, self, nodes, sum_moments, field,
                     .choice = is_load))
    return;
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++) {
    const rigid_mode moments = own->sum;
    own->sum = (rigid_mode){{0}};
    for (int i = 0; i < (translations_only ? own->free_translations : own->free_count); i++)
      add_scaled6(&own->sum, dot6(own->free[i], moments), own->free[i]);
    for (int k = 0; k < 6; k++)
      any |= own->sum.at[k] != 0;
  }
  if (!any)
    return;
  FOR_EACH_ITEM (ctx, nodes, node) {
    const body *own = &self->bodies[self->body_of[node]];
    if (own->free_count == 0)
      continue;
    const vec3 motion = motion_at(&own->sum, arm_of(space, own, node));
    for (int axis = 0; axis < space->components; axis++)
      field[space->components * node + axis] -=
          (is_load ? weight_of(space, node) : 1) * motion.at[axis];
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

static void sum_masses(const body_pass *pass, int64_t first, int64_t end, void *numbers) {
  const fem_space *space = pass->space;
  for (int64_t node = first; node < end; node++) {
    const int64_t index = pass->of->body_of[node];
    const body *own = &pass->of->bodies[index];
    if (own->free_count == 0 || !owns_node(space, node))
      continue;
    const vec3 arm = arm_of(space, own, node);
    for (int axis = 0; axis < space->components; axis++)
      add_square((rigid_mode *)numbers + 6 * index, weight_of(space, node), row_at(arm, axis));
  }
}

static bool orthonormalise_modes(context *ctx, const fem_space *space, const rigid_bodies *self) {
  if (!ADD_TO_BODIES(ctx, mass, sizeof(rigid_mode[6]), space, self, space->elements.node_count,
                     .work = sum_masses))
    return false;
  for (int32_t i = 0; i < self->body_count; i++)
    orthonormalise_free(&self->bodies[i]);
  return true;
}

static void sum_sizes(const body_pass *pass, int64_t first, int64_t end, void *numbers) {
  for (int64_t node = first; node < end; node++) {
    const vec3 force = node_vector(pass->source, pass->space->components, node);
    if (owns_node(pass->space, node))
      ((double *)numbers)[pass->of->body_of[node]] += fabs(force.x) + fabs(force.y) + fabs(force.z);
  }
}

static bool balance_on(context *ctx, const fem_space *space, const rigid_bodies *self,
                       vector load) {
  if (!any_is_free(self))
    return true;
  for (int32_t i = 0; i < self->body_count; i++)
    self->bodies[i].load_size = 0;
  if (!ADD_TO_BODIES(ctx, load_size, sizeof(double), space, self, space->elements.node_count,
                     sum_sizes, .source = load.data))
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

typedef struct pin {
  double score, unknown;
} pin;

/* The choice is the free mode. */
static void score_pins(const body_pass *pass, int64_t first, int64_t end, void *numbers) {
  const fem_space *space = pass->space;
  for (int64_t node = first; node < end; node++) {
    const body *own = &pass->of->bodies[pass->of->body_of[node]];
    if (pass->choice >= own->free_count || !owns_node(space, node))
      continue;
    pin *best = (pin *)numbers + pass->of->body_of[node];
    const double firm = ((const float *)pass->source)[node];
    const vec3 motion = motion_at(&own->free[pass->choice], arm_of(space, own, node));
    for (int axis = 0; axis < space->components; axis++) {
      const double score = firm * firm * firm * fabs(motion.at[axis]);
      if (score > best->score)
        *best = (pin){score, (double)(space->components * node + axis)};
    }
  }
}

/* Each body's best on this rank, and of equals the first. */
static bool find_pins(context *ctx, const fem_space *space, const rigid_bodies *self,
                      const float *firmness, int mode) {
  body_pass pass = {space, self, space->elements.node_count, score_pins, firmness, .choice = mode};
  double *table = run_pass(ctx, &pass, 2);
  for (int64_t slice = 0; table && slice < pass.slices; slice++)
    for (int32_t i = 0; i < self->body_count; i++) {
      const pin found = ((const pin *)(table + slice * pass.stride))[i];
      body *own = &self->bodies[i];
      own->pin = found.score > own->pin_score ? (int64_t)found.unknown : own->pin;
      own->pin_score = greater(found.score, own->pin_score);
    }
  release(ctx, table);
  return table;
}

/* Gaussian elimination on the free modes: each is pinned where it moves a firm node most, and the
 * later ones are made to vanish there. */
static bool pin_modes(context *ctx, const fem_space *space, const rigid_bodies *self,
                      const float *firmness, uint8_t *axes) {
  body *bodies =
      orthonormalise_modes(ctx, space, self) ? COPY(ctx, self->bodies, self->body_count) : NULL;
  if (!bodies)
    return false;
  const rigid_bodies changed = {self->body_of, bodies, self->body_count};
  int most_free = 0;
  for (int32_t i = 0; i < self->body_count; i++)
    most_free = (int)max64(most_free, bodies[i].free_count);
  for (int k = 0; k < most_free; k++) {
    if (!find_pins(ctx, space, &changed, firmness, k) || !choose_pins(ctx, space, &changed))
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

static void add_firmness(const void *source, void *target, int32_t first, int32_t end) {
  const fem_space *space = source;
  for (int32_t element = first; element < end; element++) {
    const int32_t *node = nodes_of(&space->elements, element);
    for (int k = 0, size = size_of_element(&space->elements, element); k < size; k++)
      ((float *)target)[node[k]] +=
          space->node_weight ? space->node_weight[node[k]] : space->scale[element];
  }
}

static bool pin_all(context *ctx, const fem_space *space, const rigid_modes *self, uint8_t *axes) {
  const rigid_bodies *parts = &self->parts;
  float *firmness = NEW_ZEROED(ctx, float, space->elements.node_count);
  if (!firmness)
    return false;
  space->methods->for_each_run(ctx, space, add_firmness, space, firmness);
  if (!reduce_shared(ctx, nodes_in(space->halo), firmness, ARETE_FLOAT32, 1, ARETE_SUM))
    return false;
  if (any_is_free(parts)) {
    if (!pin_modes(ctx, space, parts, firmness, axes))
      return false;
    FOR_EACH_ITEM (ctx, space->elements.node_count, node)
      firmness[node] = parts->bodies[parts->body_of[node]].free_count > 0 ? 0 : firmness[node];
  }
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

bool pin_rigid_modes(context *ctx, const fem_space *space, const int32_t *part_of,
                     int32_t part_count, constraints *fixed, rigid_modes *self) {
  self->parts.body_count = part_count;
  if (!find_parts(ctx, space, part_of, &self->parts) ||
      !find_assemblies(ctx, space, part_of, &self->parts, &self->assemblies) ||
      !find_all_free(ctx, space, fixed, &self->assemblies) ||
      (self->parts.bodies &&
       !(find_all_free(ctx, space, fixed, &self->parts) &&
         leave_out_largest(ctx, &self->parts, self->assemblies.body_count))) ||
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
