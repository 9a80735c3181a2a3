#include "Elasticity/hooke_simd.h"
