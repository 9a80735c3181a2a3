#include "Fem/Rigid/rigid_bodies.h"
#include "Core/disjoint_sets.h"

bool sum_bodies(context *ctx, body *bodies, int64_t count, size_t offset, size_t bytes) {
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

double *run_pass(context *ctx, body_pass *self, int64_t numbers_a_body) {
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

bool add_to_bodies(context *ctx, body_pass pass, size_t offset, size_t bytes) {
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

bool find_rigid_bodies(context *ctx, const fem_space *space, const int32_t *part_of,
                       int32_t part_count, rigid_bodies *parts, rigid_bodies *assemblies) {
  *parts = (rigid_bodies){.body_count = part_count};
  return find_parts(ctx, space, part_of, parts) &&
         find_assemblies(ctx, space, part_of, parts, assemblies);
}

int32_t *find_largest_parts(context *ctx, const rigid_bodies *parts, int32_t assembly_count) {
  int32_t *largest = NEW_UNSET(ctx, int32_t, assembly_count);
  for (int32_t part = 0; largest && part < parts->body_count; part++) {
    int32_t *own = &largest[parts->bodies[part].assembly];
    *own = *own < 0 || parts->bodies[part].nodes > parts->bodies[*own].nodes ? part : *own;
  }
  return largest;
}

bool mark_main_parts(context *ctx, const fem_space *space, const int32_t *part_of,
                     int32_t part_count, double least_share, bool *is_main) {
  rigid_bodies parts = {0}, assemblies = {0};
  if (!find_rigid_bodies(ctx, space, part_of, part_count, &parts, &assemblies))
    return false;
  int32_t *largest = find_largest_parts(ctx, &parts, assemblies.body_count);
  double most = 0;
  for (int32_t i = 0; i < assemblies.body_count; i++)
    most = greater(most, assemblies.bodies[i].nodes);
  for (int32_t i = 0; largest && i < assemblies.body_count; i++)
    is_main[parts.bodies ? largest[i] : i] = assemblies.bodies[i].nodes >= least_share * most;
  RELEASE(ctx, largest, parts.body_of, parts.bodies, assemblies.body_of, assemblies.bodies);
  return !failed(ctx);
}

/* The choice is whether it is a load. */
static void add_moments(const body_pass *pass, int64_t first, int64_t end, void *numbers) {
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

bool sum_moments(context *ctx, const fem_space *space, const rigid_bodies *self,
                 const double *field, bool is_load) {
  for (int32_t i = 0; i < self->body_count; i++)
    self->bodies[i].sum = (rigid_mode){{0}};
  return ADD_TO_BODIES(ctx, sum, sizeof(rigid_mode), space, self, space->elements.node_count,
                       add_moments, field, .choice = is_load);
}
