#include "Core/disjoint_sets.h"
#include "Fem/Meshes/coincidence.h"
#include "Fem/Meshes/read_mesh.h"

/* Of the size of the cells around it. What is left of a sliver is then not flat. */
static const double shortest_edge = 25 * FLAT_SHARE;

typedef struct welding {
  const arete_mesh *mesh;
  const cell_type *types;
  int dimension;
  int32_t *node, *body; /* sets of points */
  uint64_t *reach;      /* of each point: the bits of the largest size of its cells */
  int32_t *leader;      /* one point for all that coincide */
} welding;

/* NULL for a cell that is no element. */
static const cell_type *read_element(const welding *self, int64_t cell,
                                     int32_t point[MOST_ELEMENT_NODES]) {
  if (dimension_of_cell(self->mesh, cell) != self->dimension)
    return NULL;
  const cell_type *type = &self->types[kind_of_cell(self->mesh, cell)];
  for (int k = 0; k < type->node_count; k++)
    point[k] = point_of_cell(self->mesh, cell, k);
  return type;
}

/* Doubles that are not negative have the order of their bits. */
typedef union ordered {
  double value;
  uint64_t bits;
} ordered;

/* Returns the square of the least distance between its corners. */
static double measure_cell(const welding *self, const cell_type *type, const int32_t *point,
                           ordered *longest) {
  vec3 x[8];
  double shortest = INFINITY;
  for (int a = 0; a < type->corner_count; a++) {
    x[a] = point_at(&self->mesh->points, point[a]);
    for (int b = 0; b < a; b++) {
      const double squared = dot3(sub3(x[a], x[b]), sub3(x[a], x[b]));
      longest->value = greater(longest->value, squared);
      shortest = point[a] == point[b] ? shortest : lesser(shortest, squared);
    }
  }
  return shortest;
}

static void raise_reach(const welding *self, int32_t point, ordered size) {
  uint64_t seen = __atomic_load_n(&self->reach[point], __ATOMIC_RELAXED);
  while (seen < size.bits && !__atomic_compare_exchange_n(&self->reach[point], &seen, size.bits,
                                                          true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
}

static void collapse_edges_of(const welding *self, const cell_type *type, const int32_t *point) {
  for (int a = 0; a < type->corner_count; a++)
    for (int b = 0; b < a; b++) {
      const vec3 edge =
          sub3(point_at(&self->mesh->points, point[a]), point_at(&self->mesh->points, point[b]));
      const double reach = greater((ordered){.bits = self->reach[point[a]]}.value,
                                   (ordered){.bits = self->reach[point[b]]}.value);
      if (dot3(edge, edge) <= shortest_edge * shortest_edge * reach && isfinite(reach))
        join_sets_atomically(self->node, point[a], point[b]);
    }
}

static bool collapse_short_edges(context *ctx, welding *self) {
  const arete_mesh *mesh = self->mesh;
  double least = INFINITY, most = 0;
  if (!(self->reach = NEW_ZEROED(ctx, uint64_t, mesh->points.count)))
    return false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : least) reduction(max : most)
  for (int64_t cell = 0; cell < mesh->cells.count; cell++) {
    int32_t point[MOST_ELEMENT_NODES];
    const cell_type *type = read_element(self, cell, point);
    ordered size = {0};
    if (!type || type != type->linear)
      continue;
    least = lesser(least, measure_cell(self, type, point, &size));
    most = greater(most, size.value);
    for (int k = 0; k < type->corner_count; k++)
      raise_reach(self, point[k], size);
  }
  const int64_t count = least <= shortest_edge * shortest_edge * most ? mesh->cells.count : 0;
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < count; cell++) {
    int32_t point[MOST_ELEMENT_NODES];
    const cell_type *type = read_element(self, cell, point);
    if (type && type == type->linear)
      collapse_edges_of(self, type, point);
  }
  release(ctx, self->reach);
  return true;
}

/* Returns whether there are several bodies. */
static bool find_bodies(context *ctx, const welding *self) {
  const arete_mesh *mesh = self->mesh;
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < mesh->cells.count; cell++) {
    int32_t point[MOST_ELEMENT_NODES];
    const cell_type *type = read_element(self, cell, point);
    for (int k = 1; type && k < type->corner_count; k++)
      join_sets_atomically(self->body, point[0], point[k]);
  }
  flatten_sets(ctx, self->body, mesh->points.count);
  int32_t least = INT32_MAX, most = -1;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : least) reduction(max : most)
  for (int64_t cell = 0; cell < mesh->cells.count; cell++)
    if (dimension_of_cell(mesh, cell) == self->dimension) {
      least = (int32_t)min64(least, self->body[point_of_cell(mesh, cell, 0)]);
      most = (int32_t)max64(most, self->body[point_of_cell(mesh, cell, 0)]);
    }
  return least < most;
}

/* Returns the lowest leader of the face's corners if each has a double, or else -1. */
static int32_t place_face(const welding *self, const bool *doubled, const cell_face *face,
                          const int32_t *point, uint64_t *key) {
  int32_t lowest = INT32_MAX;
  *key = 0;
  for (int k = 0; k < face->type->corner_count; k++) {
    const int32_t leader = self->leader[point[face->node[k]]];
    if (!doubled[leader])
      return -1;
    bool repeated = false;
    for (int earlier = 0; earlier < k; earlier++)
      repeated |= self->leader[point[face->node[earlier]]] == leader;
    *key += repeated ? 0 : hash_number(leader);
    lowest = (int32_t)min64(lowest, leader);
  }
  return lowest;
}

static void join_faces(const welding *self, int32_t slot, int32_t other_slot) {
  const int64_t *ids = self->mesh->point_ids;
  int32_t point[MOST_ELEMENT_NODES], other_point[MOST_ELEMENT_NODES];
  const cell_type *type = read_element(self, slot / MOST_FACES, point),
                  *other_type = read_element(self, other_slot / MOST_FACES, other_point);
  if (!type || !other_type || self->body[point[0]] == self->body[other_point[0]])
    return;
  const cell_face *face = &type->face[slot % MOST_FACES],
                  *other = &other_type->face[other_slot % MOST_FACES];
  for (int i = 0; i < face->type->node_count; i++)
    for (int j = 0; j < other->type->node_count; j++) {
      const int32_t a = point[face->node[i]], b = other_point[other->node[j]];
      if (self->leader[a] == self->leader[b] &&
          (!ids || ids[a] < 0 || ids[b] < 0 || ids[a] == ids[b]))
        join_sets_atomically(self->node, a, b);
    }
}

static bool weld_bodies(context *ctx, welding *self) {
  const arete_mesh *mesh = self->mesh;
  const int64_t points = mesh->points.count, slots = MOST_FACES * mesh->cells.count;
  self->leader = find_coincident(ctx, &mesh->points);
  bool *doubled = NEW_ZEROED(ctx, bool, points);
  int32_t *lowest = NEW_UNSET(ctx, int32_t, slots);
  uint64_t *key = NEW(ctx, uint64_t, slots);
  groups faces = {0};
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < points; point++)
    if (self->leader[point] != point)
      __atomic_store_n(&doubled[self->leader[point]], true, __ATOMIC_RELAXED);
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < mesh->cells.count; cell++) {
    int32_t point[MOST_ELEMENT_NODES];
    const cell_type *type = read_element(self, cell, point);
    for (int64_t face = 0, slot = MOST_FACES * cell; type && face < type->face_count;
         face++, slot++)
      lowest[slot] = place_face(self, doubled, &type->face[face], point, &key[slot]);
  }
  if (!group_by_key(ctx, lowest, slots, points, &faces))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < points; point++)
    for (int32_t at = faces.start[point]; at < faces.start[point + 1]; at++)
      for (int32_t other = faces.start[point]; other < at; other++)
        if (key[faces.items[at]] == key[faces.items[other]])
          join_faces(self, faces.items[at], faces.items[other]);
  RELEASE(ctx, self->leader, doubled, lowest, key, faces.start, faces.items);
  return true;
}

int32_t *weld_cells(context *ctx, const arete_mesh *mesh, const cell_type *types, int dimension) {
  welding self = {mesh, types, dimension, .node = new_sets(ctx, mesh->points.count),
                  .body = new_sets(ctx, mesh->points.count)};
  if (failed(ctx) || !collapse_short_edges(ctx, &self) ||
      (find_bodies(ctx, &self) && !weld_bodies(ctx, &self)))
    return NULL;
  flatten_sets(ctx, self.node, mesh->points.count);
  release(ctx, self.body);
  return self.node;
}
