#include "Elasticity/Voxels/transfer_loops.h"
