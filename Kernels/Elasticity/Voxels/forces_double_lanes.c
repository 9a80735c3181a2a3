#define WIDE_DOUBLE
#include "Elasticity/Voxels/brick_loop.h"
