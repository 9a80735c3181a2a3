#include "Core/disjoint_sets.h"
#include "Fem/Meshes/coincidence.h"
#include "Fem/Meshes/read_mesh.h"

int32_t identify_face(const cell_type *type, const int32_t *node, int face,
                      const mesh_level *shared, uint64_t *key) {
  const cell_face *own = &type->face[face];
  int32_t lowest = INT32_MAX;
  int distinct = 0;
  *key = 0;
  for (int k = 0; k < own->type->corner_count; k++) {
    bool repeated = false;
    for (int earlier = 0; earlier < k; earlier++)
      repeated |= node[own->node[earlier]] == node[own->node[k]];
    distinct += !repeated;
    *key += repeated ? 0
                     : hash_number(shared ? key_of_node(shared, node[own->node[k]])
                                          : (uint64_t)node[own->node[k]]);
    lowest = (int32_t)min64(lowest, node[own->node[k]]);
  }
  return distinct < type->dimension ? -1 : lowest;
}

/* A slot is MOST_FACES element + face. */
typedef struct face_table {
  uint64_t *key;
  int32_t *twin;  /* the slot with the same key; itself if there is none, and -1 for no face */
  int32_t *other; /* optional: the triangle that makes a flat quadrilateral with this one, or -1 */
} face_table;

static void match_at_node(const groups *faces, int32_t node, const uint64_t *key, int32_t *twin) {
  const int32_t first = faces->start[node], end = faces->start[node + 1];
  for (int32_t at = first; at < end; at++)
    twin[faces->items[at]] = faces->items[at];
  for (int32_t at = first; at < end; at++)
    for (int32_t other = at + 1; other < end && twin[faces->items[at]] == faces->items[at]; other++)
      if (key[faces->items[other]] == key[faces->items[at]])
        twin[twin[faces->items[other]] = faces->items[at]] = faces->items[other];
}

/* `twin` comes with a node that faces of equal key have in common. */
static bool match_faces(context *ctx, const mesh_level *level, const uint64_t *key, int32_t *twin) {
  groups faces = {0};
  if (!group_by_key(ctx, twin, (int64_t)MOST_FACES * level->elements.count,
                    level->elements.node_count, &faces))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < level->elements.node_count; node++)
    match_at_node(&faces, node, key, twin);
  release_groups(ctx, &faces);
  return true;
}

/* The corners of an outer triangle, with its longest edge first. */
static bool read_triangle(const mesh_space *space, int32_t slot, int32_t corner[3]) {
  const mesh_level *level = &space->levels[0];
  const int32_t element = slot / MOST_FACES, *node = nodes_of(&level->elements, element);
  const cell_face *face = &space->types[level->kind[element]].face[slot % MOST_FACES];
  if (!(level->outer_faces[element] >> slot % MOST_FACES & 1) || face->type->corner_count != 3)
    return false;
  double longest = -1;
  for (int k = 0; k < 3; k++) {
    const double length = distance3(level->position[node[face->node[k]]],
                                    level->position[node[face->node[(k + 1) % 3]]]);
    for (int i = 0; length > longest && i < 3; i++)
      corner[i] = node[face->node[(k + i) % 3]];
    longest = greater(longest, length);
  }
  return true;
}

/* Like identify_face, for one of the two triangles of a quadrilateral. With a level, -1 also means
 * that a corner is not shared. */
static int32_t identify_half(const mesh_space *space, const int32_t *other, int32_t slot,
                             const mesh_level *shared, uint64_t *key) {
  int32_t corner[4], opposite[3], lowest = INT32_MAX;
  if (other[slot] < 0 || !read_triangle(space, slot, corner) ||
      !read_triangle(space, other[slot], opposite))
    return -1;
  corner[3] = opposite[2];
  *key = 1 + (slot < other[slot]);
  for (int k = 0; k < 4; k++) {
    if (shared && !is_shared(shared->halo->nodes, corner[k]))
      return -1;
    *key += hash_number(shared ? key_of_node(shared, corner[k]) : (uint64_t)corner[k]);
    lowest = (int32_t)min64(lowest, corner[k]);
  }
  return lowest;
}

/* Tetrahedralize cuts the pieces of an image on their own, so the two sides of a square between
 * them may have different diagonals. */
static bool match_quadrilaterals(context *ctx, const mesh_space *space, face_table *faces) {
  const mesh_level *level = &space->levels[0];
  const int32_t slots = MOST_FACES * level->elements.count;
  int32_t *other = faces->other = NEW(ctx, int32_t, slots);
  if (!other)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t slot = 0; slot < slots; slot++) {
    int32_t corner[3] = {-1, -1, -1};
    read_triangle(space, slot, corner);
    other[slot] = (int32_t)min64(corner[0], corner[1]);
    faces->key[slot] = (uint64_t)max64(corner[0], corner[1]);
  }
  if (!match_faces(ctx, level, faces->key, other))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t slot = 0; slot < slots; slot++) {
    if (other[slot] == slot ||
        (other[slot] >= 0 &&
         dot3(outward_of_face(space, slot), outward_of_face(space, other[slot])) < 0.999))
      other[slot] = -1;
    faces->twin[slot] = identify_half(space, other, slot, NULL, &faces->key[slot]);
  }
  return match_faces(ctx, level, faces->key, faces->twin);
}

/* Takes the matched faces from the outer ones, and joins their elements' parts. */
static void join_twins(context *ctx, const mesh_space *space, const int32_t *twin, int32_t *part,
                       uint8_t *folds) {
  const mesh_level *level = &space->levels[0];
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->elements.count; element++)
    for (int32_t face = 0, slot = MOST_FACES * element; face < MOST_FACES; face++, slot++) {
      if (twin[slot] < 0 || twin[slot] == slot)
        continue;
      level->outer_faces[element] &= (uint8_t) ~(1 << face);
      if (twin[slot] < slot)
        join_sets_atomically(part, element, twin[slot] / MOST_FACES);
      if (folds && dot3(outward_of_face(space, slot), outward_of_face(space, twin[slot])) > 0.5)
        folds[element]++;
    }
}

static bool share_nodes(context *ctx, const arete_mesh *mesh, mesh_space *space) {
  mesh_level *level = &space->levels[0];
  bool *listed = NEW_ZEROED(ctx, bool, level->elements.node_count);
  list candidates = {0};
  for (int64_t point = 0; listed && point < mesh->points.count; point++) {
    const int32_t node = space->node_of_point[point];
    if (node < 0 || listed[node] || !(mesh->point_ids[point] & MAY_BE_SHARED))
      continue;
    listed[node] = true;
    add_candidate(ctx, &candidates, (candidate){(uint64_t)mesh->point_ids[point], node, 0});
  }
  release(ctx, listed);
  release_halo(ctx, level->halo);
  return (level->halo =
              new_halo(ctx, level->elements.node_count, &candidates, space->base.components));
}

static void add_rim_face(context *ctx, int32_t slot, uint64_t key, list *slots, list *candidates) {
  add_candidate(ctx, candidates, (candidate){key, (int32_t)slots->count, 0});
  PUSH(ctx, slots, int32_t, slot);
}

/* Lists the outer faces whose corners are all shared. */
static void list_rim_faces(context *ctx, const mesh_space *space, const int32_t *other, list *slots,
                           list *candidates) {
  const mesh_level *level = &space->levels[0];
  for (int32_t element = 0; element < level->elements.count; element++) {
    const cell_type *type = &space->types[level->kind[element]];
    const int32_t *node = nodes_of(&level->elements, element);
    unsigned shared = 0;
    for (int k = 0; level->outer_faces[element] && k < type->corner_count; k++)
      shared |= (unsigned)is_shared(level->halo->nodes, node[k]) << k;
    for (int face = 0, slot = MOST_FACES * element; shared && face < type->face_count;
         face++, slot++) {
      if (!(level->outer_faces[element] >> face & 1) || type->face[face].corners & ~shared)
        continue;
      uint64_t key;
      identify_face(type, node, face, level, &key);
      add_rim_face(ctx, slot, key, slots, candidates);
      if (identify_half(space, other, slot, level, &key) >= 0)
        add_rim_face(ctx, slot, key, slots, candidates);
    }
  }
}

static bool count_folds_at_rim(context *ctx, const mesh_space *space, const sharing *faces,
                               const list *slots, uint8_t *folds) {
  const int32_t *slot = slots->items;
  vec3 *outward = NEW(ctx, vec3, slots->count);
  for (int64_t i = 0; outward && i < slots->count; i++)
    outward[i] = outward_of_face(space, slot[i]);
  if (!outward || !reduce_shared(ctx, faces, outward, ARETE_FLOAT64, 3, ARETE_SUM))
    return false;
  for (int64_t i = 0; i < slots->count; i++)
    if (length3(outward[i]) > 1.5)
      folds[slot[i] / MOST_FACES]++;
  release(ctx, outward);
  return true;
}

static bool connect_ranks(context *ctx, mesh_space *space, const int32_t *other, uint8_t *folds) {
  const mesh_level *level = &space->levels[0];
  list slots = {0}, candidates = {0};
  list_rim_faces(ctx, space, other, &slots, &candidates);
  sharing *faces = share_by_keys(ctx, slots.count, &candidates);
  int32_t *part = NEW(ctx, int32_t, slots.count);
  if (!faces || !part || (folds && !count_folds_at_rim(ctx, space, faces, &slots, folds)))
    return false;
  for (int64_t i = 0; i < slots.count; i++) {
    const int32_t slot = ((const int32_t *)slots.items)[i];
    part[i] = space->roots[slot / MOST_FACES].part;
    level->outer_faces[slot / MOST_FACES] &= (uint8_t) ~(is_shared(faces, i) << slot % MOST_FACES);
  }
  int32_t *joined = join_groups(ctx, faces, part, &space->part_count);
  for (int32_t element = 0; joined && element < level->elements.count; element++)
    space->roots[element].part = joined[space->roots[element].part];
  release_sharing(ctx, faces);
  RELEASE(ctx, slots.items, part, joined);
  return !failed(ctx);
}

static bool has_several_sets(context *ctx, const int32_t *parent, int32_t count) {
  bool several = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : several)
  for (int32_t member = 1; member < count; member++)
    several = several || parent[member] == member;
  return several;
}

bool connect_cells(context *ctx, const arete_mesh *mesh, mesh_space *space, uint8_t *folds) {
  const mesh_level *level = &space->levels[0];
  const int32_t count = level->elements.count;
  face_table faces = {NEW(ctx, uint64_t, (int64_t)MOST_FACES * count),
                      NEW(ctx, int32_t, (int64_t)MOST_FACES * count), NULL};
  int32_t *part = new_sets(ctx, count);
  if (!faces.twin || !part || !faces.key)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < count; element++) {
    const cell_type *type = &space->types[level->kind[element]];
    level->outer_faces[element] = 0;
    for (int32_t face = 0, slot = MOST_FACES * element; face < MOST_FACES; face++, slot++) {
      faces.twin[slot] = face >= type->face_count
                             ? -1
                             : identify_face(type, nodes_of(&level->elements, element), face, NULL,
                                             &faces.key[slot]);
      level->outer_faces[element] |= (uint8_t)((faces.twin[slot] >= 0) << face);
    }
  }
  if (!match_faces(ctx, level, faces.key, faces.twin))
    return false;
  join_twins(ctx, space, faces.twin, part, folds);
  if (ctx->ranks || has_several_sets(ctx, part, count)) {
    if (!match_quadrilaterals(ctx, space, &faces))
      return false;
    join_twins(ctx, space, faces.twin, part, NULL);
  }
  space->part_count = number_sets(ctx, part, count);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < count; element++)
    space->roots[element].part = part[element];
  const bool connected = !ctx->ranks || (share_nodes(ctx, mesh, space) &&
                                         connect_ranks(ctx, space, faces.other, folds));
  RELEASE(ctx, faces.twin, part, faces.key, faces.other);
  return connected;
}
