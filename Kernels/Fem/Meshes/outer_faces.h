#ifndef ARETE_OUTER_FACES_H
#define ARETE_OUTER_FACES_H

#include "Fem/Meshes/mesh_space.h"

/* Runs through the faces on the boundary. Start from all zeros. */
typedef struct outer_face {
  int64_t count; /* so far, with this one */
  int32_t element;
  int next;
  const cell_type *type;
  int32_t node[MOST_FACE_NODES];
} outer_face;

static inline bool next_outer_face_before(const mesh_space *space, int64_t end, outer_face *self) {
  const mesh_level *level = finest_level(space);
  for (; self->element < end; self->element++, self->next = 0) {
    const unsigned left = (unsigned)level->outer_faces[self->element] >> self->next;
    if (!left)
      continue;
    self->next += __builtin_ctz(left) + 1;
    const cell_face *face = &space->types[level->kind[self->element]].face[self->next - 1];
    self->type = face->type;
    for (int k = 0; k < face->type->node_count; k++)
      self->node[k] = nodes_of(&level->elements, self->element)[face->node[k]];
    self->count++;
    return true;
  }
  return false;
}

static inline bool next_outer_face(const mesh_space *space, outer_face *self) {
  return next_outer_face_before(space, finest_level(space)->elements.count, self);
}

/* Selects the faces and the nodes of a Face region. */
bool choose_smooth_face(context *ctx, selector *where);

#endif
