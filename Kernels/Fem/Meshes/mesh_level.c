#include "Fem/Meshes/mesh_level.h"

bool allocate_level(context *ctx, int64_t count, int stride, mesh_level *self) {
  *self = (mesh_level){
      .elements = {(int32_t)count, 0, stride, NEW(ctx, int32_t, stride * padded_count(count))},
      .kind = NEW(ctx, uint8_t, count),
      .outer_faces = NEW(ctx, uint8_t, count),
      .root = NEW(ctx, int32_t, count)};
  if (failed(ctx))
    return false;
  memset(nodes_of(&self->elements, count), 0,
         (size_t)(stride * (padded_count(count) - count)) * sizeof(int32_t));
  return true;
}

void release_level(context *ctx, mesh_level *self) {
  RELEASE(ctx, self->elements.node, self->kind, self->outer_faces, self->root, self->position,
          self->from_coarser.start, self->from_coarser.column, self->from_coarser.weight,
          self->node_of_coarser);
  release_halo(ctx, self->halo);
  *self = (mesh_level){0};
}

bool settle_shared(context *ctx, const mesh_level *self, const void *coarse, arete_type type,
                   int components, void *fine) {
  const size_t size = size_of_type(type) * (size_t)components;
  if (!self->halo || failed(ctx))
    return !failed(ctx);
  for (int32_t node = 0; node < self->from_coarser.columns; node++)
    memcpy((char *)fine + self->node_of_coarser[node] * size, (const char *)coarse + node * size,
           size);
  const sharing *nodes = self->halo->nodes;
  for (int32_t slot = 0; slot < nodes->count; slot++)
    if (nodes->is_copy[slot])
      memset((char *)fine + nodes->item[slot] * size, 0, size);
  return reduce_shared(ctx, nodes, fine, type, components, ARETE_SUM);
}

static void number_corners(const cell_type *types, const mesh_level *fine, int32_t *corner_number,
                           int32_t *first_slot, mesh_level *coarse) {
  for (int32_t element = 0; element < fine->elements.count; element++) {
    const cell_type *type = &types[fine->kind[element]];
    for (int k = 0; k < type->node_count; k++) {
      const int32_t node = nodes_of(&fine->elements, element)[k];
      if (corner_number[node] >= 0)
        continue;
      first_slot[node] = element * fine->elements.stride + k;
      if (k < type->corner_count)
        fine->node_of_coarser[corner_number[node] = coarse->elements.node_count++] = node;
    }
  }
}

static bool share_corners(context *ctx, const mesh_level *fine, mesh_level *coarse) {
  list candidates = {0};
  for (int32_t node = 0; node < coarse->elements.node_count; node++)
    if (is_shared(fine->halo->nodes, fine->node_of_coarser[node]))
      add_candidate(ctx, &candidates,
                    (candidate){key_of_node(fine, fine->node_of_coarser[node]), node, 0});
  return (coarse->halo =
              new_halo(ctx, coarse->elements.node_count, &candidates, fine->halo->components));
}

bool find_corner_level(context *ctx, const cell_type *types, mesh_level *fine, mesh_level *coarse) {
  const int32_t count = fine->elements.node_count, stride = fine->elements.stride;
  int32_t *corner_number = NEW_UNSET(ctx, int32_t, count), *first_slot = NEW(ctx, int32_t, count);
  interpolation *p = &fine->from_coarser;
  fine->node_of_coarser = NEW(ctx, int32_t, count);
  *coarse = (mesh_level){.position = NEW(ctx, vec3, count)};
  *p = (interpolation){count, 0, NEW_ZEROED(ctx, int32_t, count + 1),
                       NEW(ctx, int32_t, 8 * (int64_t)count),
                       .weight = NEW(ctx, float, 8 * (int64_t)count)};
  if (failed(ctx))
    return false;
  number_corners(types, fine, corner_number, first_slot, coarse);
  p->columns = coarse->elements.node_count;
  for (int32_t node = 0, at = 0; node < count; p->start[++node] = at) {
    const int32_t element = first_slot[node] / stride;
    const unsigned corners = types[fine->kind[element]].corners_of[first_slot[node] % stride];
    if (corner_number[node] >= 0)
      coarse->position[corner_number[node]] = fine->position[node];
    for (int k = 0; corners >> k; k++)
      if (corners >> k & 1) {
        p->column[at] = corner_number[nodes_of(&fine->elements, element)[k]];
        p->weight[at++] = 1.0F / (float)__builtin_popcount(corners);
      }
  }
  RELEASE(ctx, corner_number, first_slot);
  return !fine->halo || share_corners(ctx, fine, coarse);
}
