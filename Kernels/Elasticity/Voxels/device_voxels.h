/* What voxel_level.h does, for vectors on the device. A level is uploaded when it is first needed.
 */
#ifndef ARETE_DEVICE_VOXELS_H
#define ARETE_DEVICE_VOXELS_H

#include "Elasticity/Voxels/voxel_level.h"

/* With `held`, as held_stiffness. */
void device_stiffness(context *ctx, const voxel_level *level, bool held, vector u, vector force);
void device_restriction(context *ctx, const voxel_level *level, vector fine, vector coarse);
void device_prolongation(context *ctx, const voxel_level *level, vector coarse, vector fine);

/* These set the rotations on the device only. */
void device_turned_forces(context *ctx, const voxel_level *level, const force_blend *blend,
                          vector force);
void device_turn_with_children(context *ctx, const voxel_level *level);
void fetch_rotations(context *ctx, const voxel_level *level);

#endif
