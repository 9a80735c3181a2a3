#include "Fem/Meshes/mesh_level.h"
#include "Core/first_uses.h"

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

unsigned kinds_in_level(context *ctx, const mesh_level *self) {
  unsigned kinds = 0;
#pragma omp parallel for num_threads(span_team(ctx, self->elements.count)) reduction(| : kinds)
  for (int32_t element = 0; element < self->elements.count; element++)
    kinds |= 1U << self->kind[element];
  return kinds;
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

/* Returns each node's number as a corner, or -1. Sets the first slot that names it as one, or else
 * at all. */
static int32_t *number_corners(context *ctx, const cell_type *types, const mesh_level *fine,
                               int32_t *first_slot, int32_t *count) {
  enum { MOST_CORNERS = 8 };
  const connectivity *elements = &fine->elements;
  const int64_t places = (int64_t)MOST_CORNERS * elements->count;
  int32_t *corners = NEW(ctx, int32_t, places);
  if (!corners)
    return NULL;
  FOR_EACH_ITEM (ctx, elements->count, element)
    for (int k = 0, size = types[fine->kind[element]].corner_count; k < MOST_CORNERS; k++)
      corners[MOST_CORNERS * element + k] = k < size ? nodes_of(elements, element)[k] : -1;
  int32_t *number_of = number_by_first_use(ctx, corners, places, elements->node_count, count);
  release(ctx, corners);
  if (!number_of)
    return NULL;
  FOR_EACH_ITEM (ctx, elements->count, element) {
    const cell_type *type = &types[fine->kind[element]];
    const int32_t *node = nodes_of(elements, element);
    for (int k = 0; k < type->node_count; k++)
      if (k < type->corner_count || number_of[node[k]] < 0)
        keep_first_place(&first_slot[node[k]], (int32_t)(element * elements->stride + k));
  }
  return number_of;
}

/* A bit for each corner of the slot's element that its node follows from. */
static unsigned corners_of_slot(const cell_type *types, const mesh_level *fine, int32_t slot) {
  return types[fine->kind[slot / fine->elements.stride]].corners_of[slot % fine->elements.stride];
}

static void interpolate_corners(context *ctx, const cell_type *types, const int32_t *corner_number,
                                const int32_t *first_slot, const mesh_level *fine) {
  const interpolation *p = &fine->from_coarser;
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, p->rows, span) {
    int64_t entries = 0;
    FOR_IN_SPAN (p->rows, span, node)
      entries += __builtin_popcount(corners_of_slot(types, fine, first_slot[node]));
    before[span] = entries;
  }
  p->start[p->rows] = (int32_t)totals_before(before, p->rows);
  FOR_EACH_SPAN (ctx, p->rows, span) {
    int32_t at = (int32_t)before[span];
    FOR_IN_SPAN (p->rows, span, node) {
      const int32_t *around = nodes_of(&fine->elements, first_slot[node] / fine->elements.stride);
      const unsigned corners = corners_of_slot(types, fine, first_slot[node]);
      p->start[node] = at;
      for (unsigned rest = corners; rest; rest &= rest - 1, at++) {
        p->column[at] = corner_number[around[__builtin_ctz(rest)]];
        p->weight[at] = 1.0F / (float)__builtin_popcount(corners);
      }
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
  const int32_t count = fine->elements.node_count;
  int32_t *first_slot = NEW_UNSET(ctx, int32_t, count);
  interpolation *p = &fine->from_coarser;
  fine->node_of_coarser = NEW(ctx, int32_t, count);
  *coarse = (mesh_level){.position = NEW(ctx, vec3, count)};
  *p =
      (interpolation){count, 0, NEW(ctx, int32_t, count + 1), NEW(ctx, int32_t, 8 * (int64_t)count),
                      .weight = NEW(ctx, float, 8 * (int64_t)count)};
  int32_t *corner_number = number_corners(ctx, types, fine, first_slot, &p->columns);
  if (!corner_number)
    return false;
  coarse->elements.node_count = p->columns;
  FOR_EACH_ITEM (ctx, count, node)
    if (corner_number[node] >= 0) {
      fine->node_of_coarser[corner_number[node]] = (int32_t)node;
      coarse->position[corner_number[node]] = fine->position[node];
    }
  interpolate_corners(ctx, types, corner_number, first_slot, fine);
  RELEASE(ctx, corner_number, first_slot);
  return !fine->halo || share_corners(ctx, fine, coarse);
}
