#include "Elasticity/Voxels/brick_loop.h"
