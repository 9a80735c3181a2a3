#define WIDE_DOUBLE
#include "Elasticity/Quads/quad_loops.h"
