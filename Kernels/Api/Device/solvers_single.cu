#include "Api/Device/solver_kernels.cuh"
