/* New nodes lie where the parent's shape functions put them, so they follow curved cells. Nodes are
 * numbered as the elements first meet them, which keeps neighbours close in memory. */
#include "Core/disjoint_sets.h"
#include "Core/first_uses.h"
#include "Fem/Meshes/Cells/patterns.h"
#include "Fem/Meshes/mesh_level.h"

enum { WAYS = 3 };

typedef struct new_node {
  const pattern_point *point;
  int32_t parent;
} new_node;

typedef struct deriving {
  const mesh_level *coarse;
  mesh_level *fine;
  bool upgrade;
  pattern *patterns[KIND_COUNT];
  uint8_t *way;         /* of each coarse element */
  int64_t *first_child; /* of each, too */
  /* Each has `stride` slots, one for each point of its pattern. Those in one place are a node. */
  int stride;
  int32_t *node_in; /* of each slot, or -1; until they are numbered, disjoint sets */
  new_node *nodes;
} deriving;

/* A tetrahedron's inner octahedron is cut along its shortest diagonal. */
static int choose_way(const deriving *self, int64_t element) {
  if (self->upgrade || cell_kinds[self->coarse->kind[element]].family != TETRAHEDRON)
    return 0;
  const int32_t *node = nodes_of(&self->coarse->elements, element);
  const vec3 *x = self->coarse->position;
  double shortest = INFINITY;
  int best = 0;
  for (int way = 0; way < WAYS; way++) {
    const double length = distance3(add3(x[node[0]], x[node[1 + way]]),
                                    add3(x[node[1 + (way + 1) % 3]], x[node[1 + (way + 2) % 3]]));
    best = length < 0.999 * shortest ? way : best;
    shortest = lesser(length, shortest);
  }
  return best;
}

static const pattern *pattern_of(const deriving *self, int64_t element) {
  return self->patterns[self->coarse->kind[element]] + self->way[element];
}

static bool make_patterns(context *ctx, const cell_type *types, deriving *self) {
  const int64_t count = self->coarse->elements.count;
  const unsigned kinds = kinds_in_level(ctx, self->coarse);
  int stride = 1;
  for (int kind = 0; kind < KIND_COUNT; kind++) {
    const cell_type *type = &types[kind];
    if (!(kinds >> kind & 1))
      continue;
    pattern *ways = self->patterns[kind] = NEW_ZEROED(ctx, pattern, WAYS);
    if (!ways)
      return false;
    if (self->upgrade)
      make_upgrade_pattern(type, ways);
    for (int way = 0; !self->upgrade && way < (type->family == TETRAHEDRON ? WAYS : 1); way++)
      make_split_pattern(types, type, way, ways + way);
    for (int way = 0; way < WAYS; way++)
      self->stride = (int)max64(self->stride, ways[way].point_count);
    stride = (int)max64(stride, ways->child[0].type->node_count);
  }
  self->way = NEW(ctx, uint8_t, count);
  if (!(self->first_child = NEW(ctx, int64_t, count + 1)))
    return false;
  FOR_EACH_ITEM (ctx, count, element) {
    self->way[element] = (uint8_t)choose_way(self, element);
    self->first_child[element] = pattern_of(self, element)->child_count;
  }
  return allocate_level(ctx, counts_to_offsets(ctx, self->first_child, count), stride, self->fine);
}

/* Until the nodes are numbered, a coarse node's place in the fine level is its first slot. */
static void find_first_slots(context *ctx, const deriving *self) {
  FOR_EACH_ITEM (ctx, self->coarse->elements.count, element) {
    const pattern *own = pattern_of(self, element);
    const int32_t *node = nodes_of(&self->coarse->elements, element);
    for (int i = 0; i < own->point_count; i++)
      if (own->point[i].parent_node >= 0)
        keep_first_place(&self->fine->node_of_coarser[node[own->point[i].parent_node]],
                         (int32_t)(element * self->stride + i));
  }
}

/* Slots on edges and faces are matched by their keys, among those with the same lowest corner. */
typedef struct slot_keys {
  int32_t *lowest; /* below 0 for any other slot; see on_corner */
  uint64_t *key;
} slot_keys;

/* Marks a slot on an edge that has collapsed to this corner. It is its own inverse. */
static int32_t on_corner(int32_t corner) { return -2 - corner; }

/* The weights make a key that also holds for the repeated corners of a collapsed cell. */
static void identify_slot(const deriving *self, const int32_t *node, const pattern_point *point,
                          int32_t slot, const slot_keys *keys) {
  const bool inherited = point->parent_node >= 0;
  self->node_in[slot] = inherited ? self->fine->node_of_coarser[node[point->parent_node]] : slot;
  if (point->corner_count < 2 || (inherited && !(self->upgrade && self->node_in[slot] == slot)))
    return;
  int32_t lowest = INT32_MAX;
  uint64_t key = 0;
  for (int k = 0; k < point->corner_count; k++) {
    key += point->sixteenths[k] * hash_number(node[point->corner[k]]);
    lowest = (int32_t)min64(lowest, node[point->corner[k]]);
  }
  keys->key[slot] = key;
  keys->lowest[slot] = key == 16 * hash_number(lowest) ? on_corner(lowest) : lowest;
}

/* The first slot with each key moves to the front of the group. */
static void match_slots(int32_t *slots, int32_t count, const uint64_t *key, int32_t *first_of) {
  for (int32_t at = 0, distinct = 0; at < count; at++) {
    const int32_t slot = slots[at];
    int32_t same = 0;
    for (slots[distinct] = slot; key[slots[same]] != key[slot];)
      same++;
    first_of[slot] = slots[same];
    distinct += same == distinct;
  }
}

static bool join_slots(context *ctx, const deriving *self, int64_t slots) {
  const connectivity *coarse = &self->coarse->elements;
  const slot_keys keys = {NEW(ctx, int32_t, slots), NEW(ctx, uint64_t, slots)};
  groups at_corner;
  if (failed(ctx))
    return false;
  find_first_slots(ctx, self);
  FOR_EACH_ITEM (ctx, coarse->count, element) {
    const pattern *own = pattern_of(self, element);
    for (int32_t i = 0, slot = (int32_t)(element * self->stride); i < self->stride; i++, slot++) {
      self->node_in[slot] = keys.lowest[slot] = -1;
      if (i < own->point_count)
        identify_slot(self, nodes_of(coarse, element), &own->point[i], slot, &keys);
    }
  }
  if (!group_by_key(ctx, keys.lowest, slots, coarse->node_count, &at_corner))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < coarse->node_count; node++)
    match_slots(at_corner.items + at_corner.start[node],
                at_corner.start[node + 1] - at_corner.start[node], keys.key, self->node_in);
  FOR_EACH_ITEM (ctx, slots, slot)
    if (keys.lowest[slot] < -1)
      join_sets_atomically(self->node_in, (int32_t)slot,
                           self->fine->node_of_coarser[on_corner(keys.lowest[slot])]);
  RELEASE(ctx, keys.lowest, keys.key, at_corner.start, at_corner.items);
  return true;
}

/* A node lies where its first slot says. But a slot that is a coarse node knows better, such as
 * that of a quadratic cell beside a linear one. */
static bool number_nodes(context *ctx, deriving *self, int64_t slots) {
  int32_t *of_coarser = self->fine->node_of_coarser;
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, slots, span) {
    int64_t firsts = 0;
    FOR_IN_SPAN (slots, span, slot)
      firsts += self->node_in[slot] == slot;
    before[span] = firsts;
  }
  const int64_t count = totals_before(before, slots);
  int32_t *slot_of = NEW(ctx, int32_t, count);
  if (!(self->nodes = NEW(ctx, new_node, count)))
    return false;
  FOR_EACH_SPAN (ctx, slots, span) {
    int32_t *next = slot_of + before[span];
    FOR_IN_SPAN (slots, span, slot)
      if (self->node_in[slot] == slot)
        *next++ = (int32_t)slot;
  }
  self->fine->elements.node_count = number_sets(ctx, self->node_in, slots);
  FOR_EACH_ITEM (ctx, self->coarse->elements.node_count, node) {
    const int32_t slot = of_coarser[node];
    if (slot >= 0)
      keep_last_place(&slot_of[of_coarser[node] = self->node_in[slot]], slot);
  }
  FOR_EACH_ITEM (ctx, count, node) {
    const int32_t parent = slot_of[node] / self->stride;
    self->nodes[node] =
        (new_node){&pattern_of(self, parent)->point[slot_of[node] % self->stride], parent};
  }
  release(ctx, slot_of);
  return true;
}

static void make_children(const deriving *self, int64_t element) {
  const mesh_level *fine = self->fine;
  const pattern *own = pattern_of(self, element);
  const int32_t *node = self->node_in + element * self->stride;
  int64_t at = self->first_child[element];
  for (const pattern_child *child = own->child; child < own->child + own->child_count;
       child++, at++) {
    for (int k = 0; k < fine->elements.stride; k++)
      nodes_of(&fine->elements, at)[k] = k < child->type->node_count ? node[child->point[k]] : -1;
    fine->kind[at] = (uint8_t)child->type->kind;
    fine->root[at] = self->coarse->root[element];
    fine->outer_faces[at] = 0;
    for (int face = 0; self->coarse->outer_faces[element] && face < child->type->face_count; face++)
      fine->outer_faces[at] |=
          (uint8_t)(!!(self->coarse->outer_faces[element] & child->parent_face[face]) << face);
  }
}

static bool make_elements(context *ctx, deriving *self) {
  const int64_t count = self->coarse->elements.count, slots = count * self->stride;
  if (slots >= INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The refined mesh has too many nodes. Lower Refinements.");
  self->fine->node_of_coarser = NEW_UNSET(ctx, int32_t, self->coarse->elements.node_count);
  self->node_in = NEW(ctx, int32_t, slots);
  if (!join_slots(ctx, self, slots) || !number_nodes(ctx, self, slots))
    return false;
  FOR_EACH_ITEM (ctx, count, element)
    make_children(self, element);
  RELEASE(ctx, self->node_in, self->way, self->first_child);
  return keep_going(ctx, 0);
}

/* False for a node that no other rank can have. */
static bool find_key(const deriving *self, const new_node *node, uint64_t *key) {
  const mesh_level *coarse = self->coarse;
  const pattern_point *point = node->point;
  const int32_t *parent = nodes_of(&coarse->elements, node->parent);
  const bool inherited = point->parent_node >= 0 && !self->upgrade;
  const int count = inherited ? 1 : point->corner_count;
  uint64_t sum = 0;
  for (int k = 0; k < count; k++) {
    const int32_t corner = parent[inherited ? point->parent_node : point->corner[k]];
    if (!is_shared(coarse->halo->nodes, corner))
      return false;
    *key = key_of_node(coarse, corner);
    sum += (inherited ? 16 : point->sixteenths[k]) * hash_number(*key);
  }
  *key = sum == 16 * hash_number(*key) ? *key : sum;
  return count > 0;
}

static bool share_nodes(context *ctx, const deriving *self) {
  const new_node *nodes = self->nodes;
  list candidates = {0};
  for (int32_t node = 0; node < self->fine->elements.node_count; node++) {
    candidate added = {.item = node, .claim = nodes[node].point->parent_node >= 0};
    if (find_key(self, &nodes[node], &added.key))
      add_candidate(ctx, &candidates, added);
  }
  return (self->fine->halo = new_halo(ctx, self->fine->elements.node_count, &candidates,
                                      self->coarse->halo->components));
}

/* Ranks must interpolate a node alike. One that lacks the node's parent, because its cell is
 * linear, can only use the corners. Returns the new pattern points. */
static pattern_point *fall_back_on_corners(context *ctx, const deriving *self) {
  const sharing *shared = self->fine->halo->nodes;
  new_node *nodes = self->nodes;
  double *is_new = NEW(ctx, double, shared->count);
  for (int32_t slot = 0; is_new && slot < shared->count; slot++)
    is_new[slot] = nodes[shared->item[slot]].point->parent_node < 0;
  if (!is_new || !reduce_slots(ctx, shared, is_new, 1, ARETE_MAXIMUM))
    return NULL;
  int64_t count = 0;
  for (int32_t slot = 0; slot < shared->count; slot++)
    count += is_new[slot] > 0 && nodes[shared->item[slot]].point->parent_node >= 0;
  pattern_point *points = NEW(ctx, pattern_point, count), *next = points;
  for (int32_t slot = 0; points && slot < shared->count; slot++) {
    new_node *node = &nodes[shared->item[slot]];
    if (is_new[slot] == 0 || node->point->parent_node < 0)
      continue;
    *next = (pattern_point){.count = node->point->corner_count};
    for (int k = 0; k < next->count; k++) {
      next->node[k] = node->point->corner[k];
      next->weight[k] = node->point->sixteenths[k] / 16.0;
    }
    node->point = next++;
  }
  release(ctx, is_new);
  return points;
}

static bool place_nodes(context *ctx, const deriving *self) {
  const new_node *nodes = self->nodes;
  const int32_t count = self->fine->elements.node_count;
  interpolation *p = &self->fine->from_coarser;
  *p = (interpolation){count, self->coarse->elements.node_count,
                       .start = NEW(ctx, int32_t, count + 1)};
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, count, span) {
    int64_t sum = 0;
    FOR_IN_SPAN (count, span, node)
      sum += nodes[node].point->count;
    before[span] = sum;
  }
  const int64_t entries = totals_before(before, count);
  if (entries >= INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The refined mesh has too many nodes. Lower Refinements.");
  p->column = NEW(ctx, int32_t, entries);
  p->weight = NEW(ctx, float, entries);
  self->fine->position = NEW(ctx, vec3, count);
  if (!p->start || failed(ctx))
    return false;
  p->start[count] = (int32_t)entries;
  FOR_EACH_SPAN (ctx, count, span) {
    int32_t at = (int32_t)before[span];
    FOR_IN_SPAN (count, span, node) {
      const pattern_point *point = nodes[node].point;
      vec3 sum = {0};
      p->start[node] = at;
      for (int k = 0; k < point->count; k++, at++) {
        p->column[at] = nodes_of(&self->coarse->elements, nodes[node].parent)[point->node[k]];
        p->weight[at] = (float)point->weight[k];
        sum = add_scaled3(sum, point->weight[k], self->coarse->position[p->column[at]]);
      }
      self->fine->position[node] = sum;
    }
  }
  return true;
}

bool derive_level(context *ctx, const cell_type *types, const mesh_level *coarse, bool upgrade,
                  mesh_level *fine) {
  deriving self = {.coarse = coarse, .fine = fine, .upgrade = upgrade};
  if (!make_patterns(ctx, types, &self) || !make_elements(ctx, &self) ||
      (coarse->halo && !share_nodes(ctx, &self)))
    return false;
  pattern_point *replaced = fine->halo && upgrade ? fall_back_on_corners(ctx, &self) : NULL;
  if (failed(ctx) || !place_nodes(ctx, &self) ||
      !settle_shared(ctx, fine, coarse->position, ARETE_FLOAT64, 3, fine->position))
    return false;
  for (int kind = 0; kind < KIND_COUNT; kind++)
    release(ctx, self.patterns[kind]);
  RELEASE(ctx, self.nodes, replaced);
  return true;
}
