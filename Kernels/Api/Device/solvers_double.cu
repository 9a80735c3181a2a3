#define WIDE_DOUBLE
#include "Api/Device/solver_kernels.cuh"
