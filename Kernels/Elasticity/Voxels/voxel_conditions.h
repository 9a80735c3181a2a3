/* Supports and loads on voxels; see model_methods. */
#ifndef ARETE_VOXEL_CONDITIONS_H
#define ARETE_VOXEL_CONDITIONS_H

#include "Elasticity/Voxels/voxel_model.h"
#include "Elasticity/selector.h"

/* As much of the boundary as the conditions need. It outlasts the removal of loose parts. */
bool find_needed_boundary(context *ctx, const arete_solid *solid, voxel_model *model);
void release_boundary(context *ctx, voxel_model *model);

bool prepare_voxel_selector(context *ctx, selector *where);
void visit_voxel_support(const selector *where, struct holding *holding);
void visit_voxel_load(const selector *where, struct loading *loading);

#endif
