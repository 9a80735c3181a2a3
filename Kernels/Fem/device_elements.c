#include "Fem/device_kernels.h"
#include "Linear/Vectors/placement.h"

void upload_elements(context *ctx, const connectivity *elements, int components,
                     const uint8_t *constrained_axes, device_elements *self) {
  const int64_t count = elements->count, slot_count = count * elements->stride;
  int32_t *node = NEW(ctx, int32_t, slot_count);
  groups slots = {0};
  PARALLEL_FOR(ctx)
  for (int64_t element = 0; element < (node ? count : 0); element++)
    for (int corner = 0; corner < elements->stride; corner++)
      node[corner * count + element] = nodes_of(elements, element)[corner];
  if (node)
    group_by_key(ctx, node, slot_count, elements->node_count, &slots);
  *self =
      (device_elements){.count = count,
                        .node_count = elements->node_count,
                        .corners = elements->stride,
                        .components = components,
                        .node = UPLOADED(ctx, node, slot_count),
                        .slot_start = UPLOADED(ctx, slots.start, elements->node_count + 1),
                        .slots = UPLOADED(ctx, slots.items, slot_count),
                        .constrained_axes = UPLOADED(ctx, constrained_axes, elements->node_count)};
  RELEASE(ctx, node, slots.start, slots.items);
}

void prepare_forces(context *ctx, device_elements *self, precision kind) {
  release(ctx, self->forces);
  self->forces =
      device_allocate(ctx, self->count * self->corners * self->components, bytes_of(kind));
}
