#define WIDE_DOUBLE
#include "Elasticity/hooke_simd.h"
