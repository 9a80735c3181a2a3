#define WIDE_DOUBLE
#include "Elasticity/Voxels/transfer_loops.h"
