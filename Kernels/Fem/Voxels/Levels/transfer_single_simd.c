#include "Fem/Voxels/Levels/transfer_loops.h"
