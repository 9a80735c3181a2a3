/* Supports and loads on a mesh; see model_methods. A face is in a region if its corners are. */
#ifndef ARETE_MESH_CONDITIONS_H
#define ARETE_MESH_CONDITIONS_H

#include "Elasticity/Meshes/mesh_model.h"

bool prepare_mesh_selector(context *ctx, selector *where);
void visit_mesh_support(const selector *where, struct holding *holding);
void visit_mesh_load(const selector *where, struct loading *loading);

#endif
