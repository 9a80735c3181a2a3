#define WIDE_DOUBLE
#include "Fem/Voxels/Levels/transfer_loops.h"
