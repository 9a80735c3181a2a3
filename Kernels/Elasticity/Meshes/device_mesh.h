/* A corotational mesh on the device. The product integrates each element anew. The
 * preconditioner is that of an earlier shape, turned node by node. That holds under any rigid
 * motion, but bending a slender part soon makes it stale. */
#ifndef ARETE_DEVICE_MESH_H
#define ARETE_DEVICE_MESH_H

#include "Elasticity/Meshes/mesh_model.h"
#include "Elasticity/solver.h"

bool offer_device_operator(context *ctx, mesh_model *model, solver *owner);
bool turn_preconditioner(context *ctx, const mesh_model *model, solver *owner);

/* See model_methods. */
void device_mesh_stiffness(context *ctx, const mesh_model *model, vector u, vector force);
void device_mesh_turned_forces(context *ctx, const mesh_model *model, const force_blend *blend,
                               vector force);

#endif
