#include "Fem/device_kernels.h"
#include "Linear/Vectors/placement.h"

static void transpose_nodes(const void *given, void *items, int64_t first, int64_t count) {
  const connectivity *elements = given;
  int64_t corner = first / elements->count, element = first % elements->count;
  for (int64_t i = 0; i < count; i++) {
    ((int32_t *)items)[i] = nodes_of(elements, element)[corner];
    if (++element == elements->count)
      element = 0, corner++;
  }
}

void upload_elements(context *ctx, const connectivity *elements, int components,
                     const uint8_t *constrained_axes, device_elements *self) {
  *self =
      (device_elements){.count = elements->count,
                        .node_count = elements->node_count,
                        .corners = elements->stride,
                        .components = components,
                        .node = upload_pieces(ctx, (int64_t)elements->count * elements->stride,
                                              sizeof(int32_t), transpose_nodes, elements),
                        .constrained_axes = UPLOADED(ctx, constrained_axes, elements->node_count)};
  find_slots(ctx, self);
}

void find_slots(context *ctx, device_elements *self) {
  if (self->count * self->corners > INT32_MAX)
    fail_on_device(
        ctx, "The elements have more than 2^31 corners, which the graphics card cannot number.");
  ctx->device->elements[DOUBLE]->find_slots(ctx, self);
}

void prepare_forces(context *ctx, device_elements *self, precision kind) {
  release(ctx, self->forces);
  self->forces =
      device_allocate(ctx, self->count * self->corners * self->components, bytes_of(kind));
}
