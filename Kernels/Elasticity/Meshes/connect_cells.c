#include "Core/disjoint_sets.h"
#include "Elasticity/Meshes/coincidence.h"
#include "Elasticity/Meshes/read_mesh.h"

/* Returns its lowest corner, or -1 if it has collapsed. The key is that of its set of corners, by
 * their numbers or, with a level, by the keys that all ranks know them by. */
static int32_t identify_face(const cell_type *type, const int32_t *node, int face,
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

/* Sets the other face, among those with the same lowest corner, that each one meets. */
static void match_faces(const groups *faces, int32_t node, const uint64_t *key, int32_t *twin) {
  const int32_t first = faces->start[node], end = faces->start[node + 1];
  for (int32_t at = first; at < end; at++)
    twin[faces->items[at]] = faces->items[at];
  for (int32_t at = first; at < end; at++)
    for (int32_t other = at + 1; other < end && twin[faces->items[at]] == faces->items[at]; other++)
      if (key[faces->items[other]] == key[faces->items[at]])
        twin[twin[faces->items[other]] = faces->items[at]] = faces->items[other];
}

static bool share_nodes(context *ctx, const arete_mesh *mesh, mesh_model *model) {
  mesh_level *level = &model->levels[0];
  bool *listed = NEW_ZEROED(ctx, bool, level->elements.node_count);
  list candidates = {0};
  for (int64_t point = 0; listed && point < mesh->points.count; point++) {
    const int32_t node = model->node_of_point[point];
    if (node < 0 || listed[node] || !(mesh->point_ids[point] & MAY_BE_SHARED))
      continue;
    listed[node] = true;
    add_candidate(ctx, &candidates, (candidate){(uint64_t)mesh->point_ids[point], node, 0});
  }
  release(ctx, listed);
  return (level->halo = new_halo(ctx, share_by_keys(ctx, level->elements.node_count, &candidates),
                                 model->base.width));
}

/* Lists the outer faces whose corners are all shared, each as its element's slot. */
static void list_rim_faces(context *ctx, const mesh_model *model, list *slots, list *candidates) {
  const mesh_level *level = &model->levels[0];
  for (int32_t element = 0; element < level->elements.count; element++) {
    const cell_type *type = &model->types[level->kind[element]];
    const int32_t *node = nodes_of(&level->elements, element);
    unsigned shared = 0;
    for (int k = 0; level->outer_faces[element] && k < type->corner_count; k++)
      shared |= (unsigned)is_shared(level->halo->nodes, node[k]) << k;
    for (int face = 0; shared && face < type->face_count; face++) {
      if (!(level->outer_faces[element] >> face & 1) || type->face[face].corners & ~shared)
        continue;
      candidate added = {.item = (int32_t)slots->count};
      int32_t *slot = APPEND(ctx, slots, int32_t, 1);
      if (!slot)
        return;
      *slot = MOST_FACES * element + face;
      identify_face(type, node, face, level, &added.key);
      add_candidate(ctx, candidates, added);
    }
  }
}

static bool connect_ranks(context *ctx, mesh_model *model) {
  const mesh_level *level = &model->levels[0];
  list slots = {0}, candidates = {0};
  list_rim_faces(ctx, model, &slots, &candidates);
  sharing *faces = share_by_keys(ctx, slots.count, &candidates);
  int32_t *part = NEW(ctx, int32_t, slots.count);
  if (!faces || !part)
    return false;
  for (int64_t i = 0; i < slots.count; i++) {
    const int32_t slot = ((const int32_t *)slots.items)[i];
    part[i] = model->roots[slot / MOST_FACES].part;
    level->outer_faces[slot / MOST_FACES] ^= (uint8_t)(is_shared(faces, i) << slot % MOST_FACES);
  }
  int32_t *joined = join_groups(ctx, faces, part, &model->part_count);
  for (int32_t element = 0; joined && element < level->elements.count; element++)
    model->roots[element].part = joined[model->roots[element].part];
  release_sharing(ctx, faces);
  RELEASE(ctx, slots.items, part, joined);
  return !failed(ctx);
}

bool connect_cells(context *ctx, const arete_mesh *mesh, mesh_model *model) {
  const mesh_level *level = &model->levels[0];
  const int32_t count = level->elements.count;
  int32_t *twin = NEW(ctx, int32_t, (int64_t)MOST_FACES * count), *part = new_sets(ctx, count);
  uint64_t *key = NEW(ctx, uint64_t, (int64_t)MOST_FACES * count);
  groups faces = {0};
  if (!twin || !part || !key)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t slot = 0; slot < MOST_FACES * count; slot++) {
    const cell_type *type = &model->types[level->kind[slot / MOST_FACES]];
    twin[slot] = slot % MOST_FACES >= type->face_count
                     ? -1
                     : identify_face(type, nodes_of(&level->elements, slot / MOST_FACES),
                                     slot % MOST_FACES, NULL, &key[slot]);
  }
  if (!group_by_key(ctx, twin, (int64_t)MOST_FACES * count, level->elements.node_count, &faces))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < level->elements.node_count; node++)
    match_faces(&faces, node, key, twin);
  for (int32_t element = 0; element < count; element++) {
    level->outer_faces[element] = 0;
    for (int32_t face = 0, slot = MOST_FACES * element; face < MOST_FACES; face++, slot++)
      if (twin[slot] == slot)
        level->outer_faces[element] |= (uint8_t)(1 << face);
      else if (twin[slot] >= 0)
        join_sets(part, element, twin[slot] / MOST_FACES);
  }
  model->part_count = number_sets(part, count);
  for (int32_t element = 0; element < count; element++)
    model->roots[element].part = part[element];
  RELEASE(ctx, twin, part, key, faces.start, faces.items);
  return !ctx->ranks || (share_nodes(ctx, mesh, model) && connect_ranks(ctx, model));
}
