/* The stiffness, forces and volumes of a mesh's elements. */
#ifndef ARETE_ELEMENT_H
#define ARETE_ELEMENT_H

#include "Elasticity/Meshes/element_shape.h"
#include "Elasticity/Meshes/mesh_model.h"

static inline element_shape element_in_level(const mesh_model *model, const mesh_level *level,
                                             int32_t index) {
  element_shape self;
  self.type = &model->types[level->kind[index]];
  self.node = nodes_of(&level->elements, index);
  for (int k = 0; k < self.type->node_count; k++)
    self.x[k] = level->position[self.node[k]];
  return self;
}

/* See element_matrices. `turn` may be NULL. */
void element_stiffness(const element_shape *self, material solid, double turn[3][3],
                       double *blocks);

/* On the finest level; see model_methods. */
void add_element_forces(context *ctx, const mesh_model *model, vector u, double *force);
void add_turned_element_forces(context *ctx, const mesh_model *model, const force_blend *blend,
                               double *force);

void share_element_volume(const solid_model *model, int32_t index, bool lumped, double *shares);

#endif
