#include "Elasticity/Quads/quad_loops.h"
