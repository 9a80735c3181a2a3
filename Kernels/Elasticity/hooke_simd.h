/* Hooke's law on voxels and on patches, in the precision of the including file. */
#include "Elasticity/material.h"

#include "Fem/Meshes/Quads/quad_loops.h"
#include "Fem/Voxels/Levels/voxel_loops.h"

const simd_loops PRECISION_NAME(hooke_loops) = {VOXEL_LOOPS, QUAD_LOOPS};
