#include "Core/disjoint_sets.h"
#include "Elasticity/Meshes/element.h"
#include "Elasticity/Meshes/read_mesh.h"

/* Returns its lowest corner, or -1 if it has collapsed. The key is that of its set of corners. */
static int32_t identify_face(const cell_type *type, const int32_t *node, int face, uint64_t *key) {
  const cell_face *own = &type->face[face];
  int32_t lowest = INT32_MAX;
  int distinct = 0;
  *key = 0;
  for (int k = 0; k < own->type->corner_count; k++) {
    bool repeated = false;
    for (int earlier = 0; earlier < k; earlier++)
      repeated |= node[own->node[earlier]] == node[own->node[k]];
    distinct += !repeated;
    *key += repeated ? 0 : node_hash(node[own->node[k]]);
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

bool connect_cells(context *ctx, mesh_model *model) {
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
                                     slot % MOST_FACES, &key[slot]);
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
  return true;
}

/* 1, -1 if it is mirrored, or 0 if it is flat or twisted. A corner may be flat, as where a
 * hexahedron has collapsed, and quadratic cells are judged where they are integrated. */
static int8_t orientation_of(const mesh_model *model, const mesh_level *level, int32_t index) {
  const element_shape cell = element_in_level(model, level, index);
  const rule *points = rule_for(&cell);
  vec3 gradient[MOST_ELEMENT_NODES];
  double size = 0;
  for (int k = 1; k < cell.type->corner_count; k++)
    size = greater(size, distance3(cell.x[k], cell.x[0]));
  const double sign = find_gradients(&cell, &points->at[0], gradient) < 0 ? -1 : 1,
               full = size * size * (cell.type->dimension == 3 ? size : 1);
  bool sound = true;
  for (int q = 0; q < points->count; q++)
    sound &= sign * find_gradients(&cell, &points->at[q], gradient) > 1e-14 * full;
  for (int k = 0;
       cell.type == cell.type->linear && points->count > 1 && k < cell.type->corner_count; k++)
    sound &= sign * find_gradients(&cell, &cell.type->at_node[k], gradient) > -1e-5 * full;
  return (int8_t)(sound ? sign : 0);
}

/* Programs disagree on which way a wedge is wound, so wedges vote among themselves. */
static int64_t *votes_of(const mesh_model *model, const mesh_level *level, int32_t index,
                         int64_t *votes) {
  return votes + 2 * (int64_t)model->roots[level->root[index]].block +
         (cell_kinds[level->kind[index]].family == WEDGE);
}

bool check_orientation(context *ctx, const arete_mesh *mesh, const mesh_model *model,
                       const mesh_level *level) {
  const int32_t count = level->elements.count;
  int64_t blocks = 0, first_bad = INT64_MAX, bad = 0;
  for (int32_t index = 0; index < count; index++) {
    if (model->roots[level->root[index]].block < 0)
      return refuse(ctx, "A point's block is negative. Number the blocks from 0.");
    blocks = max64(blocks, (int64_t)model->roots[level->root[index]].block + 1);
  }
  int8_t *sign = NEW(ctx, int8_t, count);
  int64_t *votes = NEW_ZEROED(ctx, int64_t, 2 * blocks);
  if (!sign || !votes)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < count; index++)
    sign[index] = orientation_of(model, level, index);
  for (int32_t index = 0; index < count; index++)
    *votes_of(model, level, index, votes) += sign[index];
  for (int32_t index = 0; index < count; index++)
    if (sign[index] != (*votes_of(model, level, index, votes) < 0 ? -1 : 1)) {
      first_bad = min64(first_bad, model->roots[level->root[index]].cell);
      bad++;
    }
  RELEASE(ctx, sign, votes);
  return bad == 0 ||
         refuse(ctx,
                "%s is inverted, twisted or flat (%lld of %d elements are). Correct its points or "
                "their order, or mesh again. The filter Mesh Quality shows such cells.",
                name_cell(mesh, first_bad).text, (long long)bad, count);
}
