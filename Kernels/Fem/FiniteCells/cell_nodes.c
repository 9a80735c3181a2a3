/* Every element starts with nodes of its own, in its "slots". Two that are linked share those on
 * their face. Where one is finer, its nodes there hang: they follow the coarser one's, their
 * masters. */
#include "Core/disjoint_sets.h"
#include "Fem/FiniteCells/cell_space.h"

typedef struct numbering {
  const cell_space *space;
  int32_t *same;   /* disjoint sets of slots */
  int32_t *master; /* of each slot, an element or -1; at the end, of each set */
  int32_t *node;   /* of each set that does not hang */
} numbering;

static const cut_cell *cell_of(const cell_space *space, int32_t element) {
  return cell_at(space->tree, space->cells[element].piece->cell);
}

/* In the element's cell, from 0 to DEGREE. Exact, since levels differ by powers of two. */
static vec3 place_in_element(const cell_space *space, int32_t slot, int32_t element) {
  const cut_cell *own = cell_of(space, slot / TERMS), *other = cell_of(space, element);
  const double scale = (double)(1 << other->level) / (1 << own->level);
  vec3 place;
  for (int axis = 0; axis < 3; axis++)
    place.at[axis] = scale * (DEGREE * own->at[axis] + space->shapes.place[slot % TERMS][axis]) -
                     DEGREE * other->at[axis];
  return place;
}

static bool is_within(vec3 place) {
  return lesser(place.x, lesser(place.y, place.z)) >= 0 &&
         greater(place.x, greater(place.y, place.z)) <= DEGREE;
}

/* Joins the slot with the element's that lies in the same place, if there is one. */
static void join_at(const numbering *self, int32_t slot, int32_t element) {
  const vec3 place = place_in_element(self->space, slot, element);
  for (int k = is_within(place) ? 0 : TERMS; k < TERMS; k++) {
    const uint8_t *at = self->space->shapes.place[k];
    if (at[0] == place.x && at[1] == place.y && at[2] == place.z)
      join_sets_atomically(self->same, slot, element * TERMS + k);
  }
}

/* The master's shape functions at a slot. */
static void find_weights(const cell_space *space, int32_t slot, int32_t master,
                         double weights[TERMS]) {
  double monomials[TERMS];
  find_monomials(
      &space->shapes,
      sub3(scale3(1.0 / DEGREE, place_in_element(space, slot, master)), make3(0.5, 0.5, 0.5)),
      monomials);
  memset(weights, 0, sizeof(double[TERMS]));
  for (int m = 0; m < TERMS; m++)
    for (int k = 0; k < TERMS; k++)
      weights[k] += monomials[m] * space->shapes.shape[m][k];
  for (int k = 0; k < TERMS; k++)
    weights[k] = fabs(weights[k]) > 1e-12 ? weights[k] : 0;
}

/* A node that hangs on two elements makes them agree there. */
static void hang(const numbering *self, int32_t slot, int32_t master) {
  int32_t *known = &self->master[find_set(self->same, slot)];
  double weights[TERMS];
  if (*known < 0)
    *known = master;
  if (*known == master)
    return;
  find_weights(self->space, slot, master, weights);
  for (int k = 0; k < TERMS; k++)
    if (weights[k] != 0)
      join_at(self, master * TERMS + k, *known);
}

/* From the finest level on, since each may join nodes of the next. */
static bool join_slots(context *ctx, const numbering *self) {
  const cell_space *space = self->space;
  const int64_t links = space->tree->links.entries.count;
  int32_t *level = NEW_UNSET(ctx, int32_t, links);
  groups hanging;
  PARALLEL_FOR(ctx)
  for (int64_t link = 0; link < (level ? links : 0); link++) {
    int32_t pair[2];
    if (!find_linked(space, link, pair) || repeats_link(space->tree, link))
      continue;
    if (cell_of(space, pair[0])->level > cell_of(space, pair[1])->level)
      level[link] = DEEPEST_LEVEL - cell_of(space, pair[0])->level;
    for (int k = 0; level[link] < 0 && k < TERMS; k++)
      join_at(self, pair[0] * TERMS + k, pair[1]);
  }
  if (!level || !group_by_key(ctx, level, links, DEEPEST_LEVEL, &hanging))
    return false;
  for (int32_t at = 0, pair[2]; at < hanging.start[DEEPEST_LEVEL]; at++) {
    find_linked(space, hanging.items[at], pair);
    for (int32_t slot = pair[0] * TERMS; slot < (pair[0] + 1) * TERMS; slot++)
      if (is_within(place_in_element(space, slot, pair[1])))
        hang(self, slot, pair[1]);
  }
  RELEASE(ctx, level, hanging.start, hanging.items);
  flatten_sets(ctx, self->same, (int64_t)space->cell_count * TERMS);
  return true;
}

typedef struct expansion {
  int count;
  int32_t node[MOST_CELL_NODES];
  double (*shape)[TERMS]; /* optional */
} expansion;

/* Gives a function to the slot's node, or shares it among the masters. */
static bool expand(const numbering *self, int32_t slot, double weight, const double *function,
                   expansion *sum) {
  const int32_t set = self->same[slot], master = self->master[set];
  if (master >= 0) {
    double weights[TERMS];
    find_weights(self->space, slot, master, weights);
    for (int k = 0; k < TERMS; k++)
      if (weights[k] != 0 && !expand(self, master * TERMS + k, weight * weights[k], function, sum))
        return false;
    return true;
  }
  int at = 0;
  while (at < sum->count && sum->node[at] != self->node[set])
    at++;
  if (at == MOST_CELL_NODES)
    return false;
  sum->node[at] = self->node[set];
  sum->count += at == sum->count;
  for (int m = 0; sum->shape && m < TERMS; m++)
    sum->shape[at][m] += weight * function[m];
  return true;
}

static void expand_element(context *ctx, const numbering *self, int32_t element, expansion *sum) {
  const cell_space *space = self->space;
  const bounds box = box_of_cell(space->tree, cell_of(space, element));
  double shape[TERMS][TERMS];
  if (sum->shape)
    shift_shapes(&space->shapes,
                 scale3(-1, local_point(space->cells[element].piece,
                                        scale3(0.5, add3(box.lower, box.upper)))),
                 shape);
  for (int k = 0; k < TERMS; k++)
    if (!expand(self, element * TERMS + k, 1, shape[k], sum))
      record_error(
          ctx, ARETE_TOO_LARGE,
          "The surface is too intricate to refine. Raise ErrorTolerance, or set a Resolution.");
}

static bool number_nodes(context *ctx, const numbering *slots, cell_space *self) {
  const int32_t count = self->cell_count * TERMS;
  self->cell_nodes = 0;
  for (int32_t slot = 0; slot < count; slot++)
    slots->node[slot] =
        slots->same[slot] == slot && slots->master[slot] < 0 ? self->cell_nodes++ : -1;
  if (!(self->node_position = NEW(ctx, vec3, self->cell_nodes)))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t slot = 0; slot < count; slot++)
    for (int axis = 0; axis < 3 && slots->node[slot] >= 0; axis++) {
      const vec3 place = place_in_element(self, slot, slot / TERMS);
      const int32_t element = slot / TERMS;
      self->node_position[slots->node[slot]].at[axis] =
          (cell_of(self, element)->at[axis] + place.at[axis] / DEGREE) *
          self->cells[element].piece->size.at[axis];
    }
  return true;
}

/* Leaves room for the groups of anchors. */
static bool allocate_elements(context *ctx, cell_space *self) {
  int64_t shapes = 0, stride = 0, count = self->cell_count;
  for (finite_cell *own = self->cells; own < self->cells + self->cell_count; own++) {
    own->first_shape = shapes;
    shapes += own->node_count;
    stride = max64(stride, own->node_count);
  }
  for (int32_t element = 0; element < self->cell_count; element++)
    count += divide_up(self->cells[element].anchor_count, stride - 1);
  self->base.elements =
      (connectivity){(int32_t)count, self->cell_nodes + (int32_t)self->anchors.count, (int)stride,
                     NEW_UNSET(ctx, int32_t, count * stride)};
  return (self->shape = allocate_filled(ctx, shapes, sizeof *self->shape, 0));
}

bool connect_finite_cells(context *ctx, cell_space *self) {
  const int64_t count = (int64_t)self->cell_count * TERMS;
  const numbering slots = {self, new_sets(ctx, count), NEW_UNSET(ctx, int32_t, count),
                           NEW(ctx, int32_t, count)};
  if (failed(ctx) || !join_slots(ctx, &slots) || !number_nodes(ctx, &slots, self))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < self->cell_count; element++) {
    expansion sum = {0};
    expand_element(ctx, &slots, element, &sum);
    self->cells[element].node_count = sum.count;
  }
  if (failed(ctx) || !allocate_elements(ctx, self))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < self->cell_count; element++) {
    expansion sum = {.shape = self->shape + self->cells[element].first_shape};
    expand_element(ctx, &slots, element, &sum);
    memcpy(nodes_of(&self->base.elements, element), sum.node, (size_t)sum.count * sizeof *sum.node);
  }
  RELEASE(ctx, slots.same, slots.master, slots.node);
  return true;
}
