/* New nodes lie where the parent's shape functions put them, so they follow curved cells. Nodes are
 * numbered as the elements first meet them, which keeps neighbours close in memory. */
#include "Fem/Meshes/Cells/patterns.h"
#include "Fem/Meshes/mesh_level.h"

enum { WAYS = 3 };

typedef struct new_node {
  const pattern_point *point;
  int32_t parent;
  /* On an edge or a face: the one found before it at the same lowest corner, and its identity. */
  int32_t next;
  uint64_t key;
} new_node;

typedef struct deriving {
  const mesh_level *coarse;
  mesh_level *fine;
  bool upgrade;
  pattern *patterns[KIND_COUNT];
  int32_t *last_at; /* of each coarse node */
  list nodes;
} deriving;

/* A tetrahedron's inner octahedron is cut along its shortest diagonal. */
static const pattern *pattern_of(const deriving *self, int32_t element) {
  const pattern *ways = self->patterns[self->coarse->kind[element]];
  if (self->upgrade || cell_kinds[self->coarse->kind[element]].family != TETRAHEDRON)
    return ways;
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
  return ways + best;
}

static bool make_patterns(context *ctx, const cell_type *types, deriving *self) {
  int64_t count = 0;
  int stride = 1;
  for (int32_t element = 0; element < self->coarse->elements.count; element++) {
    const cell_type *type = &types[self->coarse->kind[element]];
    pattern **ways = &self->patterns[type->kind];
    if (!*ways) {
      if (!(*ways = NEW_ZEROED(ctx, pattern, WAYS)))
        return false;
      if (self->upgrade)
        make_upgrade_pattern(type, *ways);
      for (int way = 0; !self->upgrade && way < (type->family == TETRAHEDRON ? WAYS : 1); way++)
        make_split_pattern(types, type, way, *ways + way);
    }
    count += (*ways)->child_count;
    stride = (int)max64(stride, (*ways)->child[0].type->node_count);
  }
  return allocate_level(ctx, count, stride, self->fine);
}

static int32_t add_node(context *ctx, deriving *self, new_node node) {
  PUSH(ctx, &self->nodes, new_node, node);
  return (int32_t)self->nodes.count - 1;
}

/* The weights make a key that also holds for the repeated corners of a collapsed cell. */
static int32_t shared_node(context *ctx, deriving *self, int32_t element,
                           const pattern_point *point) {
  const int32_t *corner = nodes_of(&self->coarse->elements, element);
  int32_t lowest = INT32_MAX;
  uint64_t key = 0;
  for (int k = 0; k < point->corner_count; k++) {
    key += point->sixteenths[k] * hash_number(corner[point->corner[k]]);
    lowest = (int32_t)min64(lowest, corner[point->corner[k]]);
  }
  int32_t *same = &self->fine->node_of_coarser[lowest];
  if (key == 16 * hash_number(lowest))
    return *same >= 0 ? *same : (*same = add_node(ctx, self, (new_node){point, element, -1, 0}));
  new_node *nodes = self->nodes.items;
  for (int32_t node = self->last_at[lowest]; node >= 0; node = nodes[node].next)
    if (nodes[node].key == key) {
      /* A quadratic cell knows better where the node lies than its linear neighbour. */
      if (point->parent_node >= 0)
        nodes[node] = (new_node){point, element, nodes[node].next, key};
      return node;
    }
  return self->last_at[lowest] =
             add_node(ctx, self, (new_node){point, element, self->last_at[lowest], key});
}

static int32_t node_at(context *ctx, deriving *self, int32_t element, const pattern_point *point) {
  int32_t *same =
      point->parent_node < 0
          ? NULL
          : &self->fine
                 ->node_of_coarser[nodes_of(&self->coarse->elements, element)[point->parent_node]];
  if (same && *same >= 0)
    return *same;
  const int32_t node = point->corner_count > 0 && (!same || self->upgrade)
                           ? shared_node(ctx, self, element, point)
                           : add_node(ctx, self, (new_node){point, element, -1, 0});
  return same ? (*same = node) : node;
}

static bool make_children(context *ctx, deriving *self) {
  mesh_level *fine = self->fine;
  for (int32_t element = 0, at = 0; element < self->coarse->elements.count; element++) {
    const pattern *own = pattern_of(self, element);
    int32_t node[MOST_PATTERN_POINTS];
    for (int i = 0; i < own->point_count && !failed(ctx); i++)
      node[i] = node_at(ctx, self, element, &own->point[i]);
    if (failed(ctx) || (element % 65536 == 0 && !keep_going(ctx, 0)))
      return false;
    for (const pattern_child *child = own->child; child < own->child + own->child_count;
         child++, at++) {
      for (int k = 0; k < fine->elements.stride; k++)
        nodes_of(&fine->elements, at)[k] = k < child->type->node_count ? node[child->point[k]] : -1;
      fine->kind[at] = (uint8_t)child->type->kind;
      fine->root[at] = self->coarse->root[element];
      fine->outer_faces[at] = 0;
      for (int face = 0; self->coarse->outer_faces[element] && face < child->type->face_count;
           face++)
        fine->outer_faces[at] |=
            (uint8_t)(!!(self->coarse->outer_faces[element] & child->parent_face[face]) << face);
    }
  }
  return true;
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
  const new_node *nodes = self->nodes.items;
  list candidates = {0};
  for (int32_t node = 0; node < self->nodes.count; node++) {
    candidate added = {.item = node, .claim = nodes[node].point->parent_node >= 0};
    if (find_key(self, &nodes[node], &added.key))
      add_candidate(ctx, &candidates, added);
  }
  return (self->fine->halo =
              new_halo(ctx, self->nodes.count, &candidates, self->coarse->halo->components));
}

/* Ranks must interpolate a node alike. One that lacks the node's parent, because its cell is
 * linear, can only use the corners. Returns the new pattern points. */
static pattern_point *fall_back_on_corners(context *ctx, const deriving *self) {
  const sharing *shared = self->fine->halo->nodes;
  new_node *nodes = self->nodes.items;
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
  const new_node *nodes = self->nodes.items;
  const int32_t count = self->fine->elements.node_count = (int32_t)self->nodes.count;
  interpolation *p = &self->fine->from_coarser;
  *p = (interpolation){count, self->coarse->elements.node_count,
                       .start = NEW(ctx, int32_t, count + 1)};
  int64_t entries = 0;
  for (int32_t node = 0; p->start && node <= count;
       entries += node < count ? nodes[node].point->count : 0, node++)
    p->start[node] = (int32_t)min64(entries, INT32_MAX);
  if (entries >= INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The refined mesh has too many nodes. Lower Refinements.");
  p->column = NEW(ctx, int32_t, entries);
  p->weight = NEW(ctx, float, entries);
  self->fine->position = NEW(ctx, vec3, count);
  if (!p->start || failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < count; node++) {
    const pattern_point *point = nodes[node].point;
    vec3 sum = {0};
    for (int k = 0, at = p->start[node]; k < point->count; k++, at++) {
      p->column[at] = nodes_of(&self->coarse->elements, nodes[node].parent)[point->node[k]];
      p->weight[at] = (float)point->weight[k];
      sum = add_scaled3(sum, point->weight[k], self->coarse->position[p->column[at]]);
    }
    self->fine->position[node] = sum;
  }
  return true;
}

bool derive_level(context *ctx, const cell_type *types, const mesh_level *coarse, bool upgrade,
                  mesh_level *fine) {
  deriving self = {.coarse = coarse, .fine = fine, .upgrade = upgrade};
  const int64_t nodes = coarse->elements.node_count;
  if (!make_patterns(ctx, types, &self))
    return false;
  fine->node_of_coarser = NEW_UNSET(ctx, int32_t, nodes);
  self.last_at = NEW_UNSET(ctx, int32_t, nodes);
  if (!list_grow(ctx, &self.nodes, nodes > 0 ? nodes << types[coarse->kind[0]].dimension : 0,
                 sizeof(new_node)) ||
      !make_children(ctx, &self) || (coarse->halo && !share_nodes(ctx, &self)))
    return false;
  pattern_point *replaced = fine->halo && upgrade ? fall_back_on_corners(ctx, &self) : NULL;
  if (failed(ctx) || !place_nodes(ctx, &self) ||
      !settle_shared(ctx, fine, coarse->position, ARETE_FLOAT64, 3, fine->position))
    return false;
  for (int kind = 0; kind < KIND_COUNT; kind++)
    release(ctx, self.patterns[kind]);
  RELEASE(ctx, self.last_at, self.nodes.items, replaced);
  return true;
}
