#include "Linear/Vectors/halo.h"

halo *new_halo(context *ctx, int64_t node_count, list *candidates, int components) {
  sharing *nodes = share_by_keys(ctx, node_count, candidates);
  halo *self = nodes ? NEW(ctx, halo, 1) : NULL;
  if (!self)
    return NULL;
  const int64_t count = (int64_t)components * nodes->count;
  int64_t *shared = NEW(ctx, int64_t, count), *copies = NEW(ctx, int64_t, count);
  *self = (halo){nodes,
                 components,
                 {.index = shared, .count = count},
                 {.index = copies},
                 {NEW(ctx, double, count), NEW(ctx, double, count)}};
  if (failed(ctx))
    return NULL;
  for (int64_t i = 0; i < count; i++) {
    shared[i] = (int64_t)components * nodes->item[i / components] + i % components;
    if (nodes->is_copy[i / components])
      copies[self->copies.count++] = shared[i];
  }
  return self;
}

void release_halo(context *ctx, halo *self) {
  if (!self)
    return;
  release_sharing(ctx, self->nodes);
  RELEASE(ctx, (void *)self->shared.index, self->shared.device_index, self->shared.packed,
          (void *)self->copies.index, self->copies.device_index, self->copies.packed,
          self->values[0], self->values[1], self);
}

void sum_shared(context *ctx, halo *self, vector v) {
  if (!self || failed(ctx))
    return;
  read_listed(ctx, &self->shared, v, self->values[0]);
  if (reduce_slots(ctx, self->nodes, self->values[0], self->components, ARETE_SUM))
    write_listed(ctx, &self->shared, self->values[0], v);
}

void clear_copies(context *ctx, halo *self, vector v) {
  if (self && !failed(ctx))
    write_listed(ctx, &self->copies, NULL, v);
}

void copy_from_owners(context *ctx, halo *self, vector v) {
  clear_copies(ctx, self, v);
  sum_shared(ctx, self, v);
}

double complete_dot(context *ctx, halo *self, vector a, vector b, double own) {
  double twice_counted = 0;
  read_listed(ctx, &self->copies, a, self->values[0]);
  read_listed(ctx, &self->copies, b, self->values[1]);
  for (int64_t i = 0; i < self->copies.count; i++)
    twice_counted += self->values[0][i] * self->values[1][i];
  return reduced(ctx, own - twice_counted, ARETE_SUM);
}
