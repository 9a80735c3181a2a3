#include "Fem/Voxels/Levels/shared_levels.h"
#include "Core/disjoint_sets.h"

/* Gives each coarse node the least label of those that are one with it, on any rank. */
static bool spread_labels(context *ctx, const sharing *fine, const int32_t *support,
                          double *label) {
  const int64_t count = FACE_CORNERS * (int64_t)fine->count;
  double *least = NEW(ctx, double, count);
  for (bool changed = least; on_any_rank(ctx, changed);) {
    for (int64_t i = 0; i < count; i++)
      least[i] = label[support[i]];
    reduce_slots(ctx, fine, least, FACE_CORNERS, ARETE_MINIMUM);
    changed = false;
    for (int64_t i = 0; i < count; i++) {
      changed |= least[i] < label[support[i]];
      label[support[i]] = lesser(label[support[i]], least[i]);
    }
  }
  release(ctx, least);
  return !failed(ctx);
}

bool share_coarse_nodes(context *ctx, const int32_t *support, voxel_level *coarse) {
  const sharing *fine = coarse->finer->halo->nodes;
  const int32_t count = coarse->node_count;
  double *label = NEW(ctx, double, count);
  uint64_t *keys = NEW(ctx, uint64_t, count);
  bool *at_border = NEW_ZEROED(ctx, bool, count);
  if (failed(ctx))
    return false;
  for (int32_t node = 0; node < count; node++)
    label[node] = ldexp(own_rank(ctx), 31) + node;
  if (!spread_labels(ctx, fine, support, label))
    return false;
  for (int32_t node = 0; node < count; node++)
    keys[node] = (uint64_t)label[node];
  int32_t *renumbered = first_with_key(ctx, keys, count);
  if (!renumbered)
    return false;
  coarse->node_count = number_sets(ctx, renumbered, count);
  for (int64_t slot = 0; slot < 8 * (int64_t)coarse->element_count; slot++)
    coarse->node[slot / 8][slot % 8] = renumbered[coarse->node[slot / 8][slot % 8]];
  list candidates = {0};
  for (int64_t i = 0; i < FACE_CORNERS * (int64_t)fine->count; i++) {
    const int32_t node = renumbered[support[i]];
    if (!at_border[node])
      add_candidate(ctx, &candidates, (candidate){keys[support[i]], node, 0});
    at_border[node] = true;
  }
  RELEASE(ctx, label, keys, at_border, renumbered);
  return (coarse->halo = new_halo(ctx, coarse->node_count, &candidates, 3));
}

typedef struct sent_element {
  int32_t cell[3], node[8], has_matrix;
  double weights[2][HEX_POINTS];
} sent_element;

static bool pool_elements(context *ctx, const voxel_level *part, const exact_operator *exact,
                          const gathering *nodes, list *elements, list *matrices) {
  sent_element *own = APPEND(ctx, elements, sent_element, part->element_count);
  int64_t matrix_count = 0;
  for (int32_t i = 0; own && i < part->element_count; i++) {
    own[i] = (sent_element){.has_matrix = part->matrix_index[i] >= 0};
    matrix_count += own[i].has_matrix;
    memcpy(own[i].cell, part->cell[i], sizeof own[i].cell);
    for (int corner = 0; corner < 8; corner++)
      own[i].node[corner] = nodes->whole_node[part->node[i][corner]];
    for (int term = 0; term < part->terms; term++)
      memcpy(own[i].weights[term], exact->weights[term][i], sizeof *own[i].weights);
  }
  return pool_items(ctx, elements, sizeof *own) &&
         gather_items(ctx, exact->matrices, matrix_count, sizeof(hex_matrix), matrices);
}

/* By their cells, as on one rank. */
static int32_t *order_elements(context *ctx, const voxel_level *whole, const sent_element *all) {
  int32_t *cell = NEW(ctx, int32_t, whole->element_count);
  groups by_cell = {0};
  for (int32_t i = 0; cell && i < whole->element_count; i++)
    cell[i] = (int32_t)place_in(&whole->own, all[i].cell[0], all[i].cell[1], all[i].cell[2]);
  if (cell)
    group_by_key(ctx, cell, whole->element_count, extent_count(&whole->own), &by_cell);
  RELEASE(ctx, cell, by_cell.start);
  return by_cell.items;
}

/* Nodes are numbered as the elements meet them, which keeps a direct solver's envelope narrow. */
static bool place_elements(context *ctx, sent_element *all, const gathered_level *self,
                           voxel_level *whole, exact_operator *exact) {
  int32_t *renumbered = NEW_UNSET(ctx, int32_t, self->nodes->count);
  if (!renumbered)
    return false;
  for (int32_t i = 0, matrices = 0; i < whole->element_count; i++)
    all[i].has_matrix = all[i].has_matrix ? matrices++ : -1;
  for (int32_t i = 0; i < whole->element_count; i++) {
    const sent_element *next = &all[self->source[i]];
    memcpy(whole->cell[i], next->cell, sizeof next->cell);
    whole->matrix_index[i] = next->has_matrix;
    for (int term = 0; term < whole->terms; term++)
      memcpy(exact->weights[term][i], next->weights[term], sizeof *next->weights);
    for (int corner = 0; corner < 8; corner++) {
      int32_t *node = &renumbered[next->node[corner]];
      whole->node[i][corner] = *node = *node < 0 ? whole->node_count++ : *node;
    }
    narrow_element(exact, i, whole);
  }
  for (int32_t node = 0; node < self->nodes->nodes->item_count; node++)
    self->nodes->whole_node[node] = renumbered[self->nodes->whole_node[node]];
  release(ctx, renumbered);
  return true;
}

bool gather_level(context *ctx, const voxel_level *part, const exact_operator *exact,
                  voxel_level *whole, exact_operator *whole_exact, gathered_level *self) {
  list elements = {0}, matrices = {0};
  if (!(self->nodes = new_gathering(ctx, part->halo->nodes)) ||
      !pool_elements(ctx, part, exact, self->nodes, &elements, &matrices))
    return false;
  *whole = (voxel_level){.element_count = (int32_t)elements.count,
                         .size = {part->size[0], part->size[1], part->size[2]},
                         .own = extent_of_size(part->size),
                         .spacing = part->spacing,
                         .law = part->law,
                         .coefficient = {part->coefficient[0], part->coefficient[1]},
                         .terms = part->terms,
                         .matrix_index = NEW(ctx, int32_t, elements.count),
                         .finer = part};
  *whole_exact = (exact_operator){.matrices = matrices.items};
  if (!(self->source = order_elements(ctx, whole, elements.items)) ||
      !allocate_elements(ctx, whole) ||
      !allocate_operator(ctx, (int32_t)matrices.count, whole, whole_exact) ||
      !place_elements(ctx, elements.items, self, whole, whole_exact))
    return false;
  release(ctx, elements.items);
  find_uniform(ctx, whole_exact, whole);
  return divide_into_chunks(ctx, whole);
}

bool gather_rotations(context *ctx, const gathered_level *self, const voxel_level *whole) {
  const voxel_level *part = whole->finer;
  list all = {0};
  float *own = APPEND(ctx, &all, float, 9 * (int64_t)part->element_count);
  for (int64_t i = 0; own && i < all.count; i++)
    own[i] = part->rotations[lane_position((int32_t)(i / 9), (int)(i % 9), 9)];
  if (!pool_items(ctx, &all, sizeof *own))
    return false;
  for (int32_t element = 0; element < whole->element_count; element++)
    for (int k = 0; k < 9; k++)
      whole->rotations[lane_position(element, k, 9)] =
          ((const float *)all.items)[9 * (int64_t)self->source[element] + k];
  release(ctx, all.items);
  return true;
}
