#include "Elasticity/device_elements.h"
#include "Core/memory.h"
#include "Linear/placement.h"

void upload_elements(context *ctx, const connectivity *elements, int width,
                     const uint8_t *held_axes, device_elements *self) {
  const int64_t count = elements->count, slot_count = count * elements->stride;
  int32_t *node = NEW(ctx, int32_t, slot_count);
  groups slots = {0};
  PARALLEL_FOR(ctx)
  for (int64_t element = 0; element < (node ? count : 0); element++)
    for (int corner = 0; corner < elements->stride; corner++)
      node[corner * count + element] = nodes_of(elements, element)[corner];
  if (node)
    group_by_key(ctx, node, slot_count, elements->node_count, &slots);
  *self = (device_elements){.count = count,
                            .node_count = elements->node_count,
                            .corners = elements->stride,
                            .width = width,
                            .node = UPLOADED(ctx, node, slot_count),
                            .slot_start = UPLOADED(ctx, slots.start, elements->node_count + 1),
                            .slots = UPLOADED(ctx, slots.items, slot_count),
                            .held_axes = UPLOADED(ctx, held_axes, elements->node_count)};
  RELEASE(ctx, node, slots.start, slots.items);
}

void prepare_forces(context *ctx, device_elements *self, vector shift, precision kind) {
  if (shift.data && !self->shift[kind].device)
    self->shift[kind] = copy_on_device(ctx, shift);
  if (self->forces && self->forces_precision >= kind)
    return;
  release(ctx, self->forces);
  self->forces = device_allocate(ctx, self->count * self->corners * self->width, bytes_of(kind));
  self->forces_precision = kind;
}
