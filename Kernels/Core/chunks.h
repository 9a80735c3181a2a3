/* Elements that share nodes, and a way for threads to add to those nodes without locks and in a
 * fixed order: runs of elements are coloured, and runs of one colour share no node. */
#ifndef ARETE_CHUNKS_H
#define ARETE_CHUNKS_H

#include "Core/grouping.h"

enum { MOST_ELEMENT_NODES = 27, MOST_FACE_NODES = 9 };

typedef struct connectivity {
  int32_t count, node_count;
  int stride;
  int32_t *node; /* [count][stride]; a shorter element ends in -1 */
} connectivity;

static inline int32_t *nodes_of(const connectivity *self, int64_t element) {
  return self->node + element * self->stride;
}

static inline int size_of_element(const connectivity *self, int64_t element) {
  int size = self->stride;
  while (nodes_of(self, element)[size - 1] < 0)
    size--;
  return size;
}

/* For each node, the places in `node` that name it. */
static inline bool group_slots(context *ctx, const connectivity *self, groups *slots) {
  return group_by_key(ctx, self->node, (int64_t)self->count * self->stride, self->node_count,
                      slots);
}

typedef struct coloured_chunks {
  int32_t element_count, length; /* the length is a multiple of MAXIMUM_LANES */
  groups by_colour;
} coloured_chunks;

bool colour_chunks(context *ctx, const connectivity *elements, coloured_chunks *self);

typedef void run_function(const void *source, void *target, int32_t first, int32_t end);
void for_each_coloured(context *ctx, const coloured_chunks *self, run_function *work,
                       const void *source, void *target);

#endif
