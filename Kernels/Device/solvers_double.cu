#define WIDE_DOUBLE
#include "Elasticity/element_kernels.cuh"
#include "Linear/linear_kernels.cuh"
