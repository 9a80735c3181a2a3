// The kernels of the solvers and of the law, in the precision of the including file.
#include "Linear/linear_kernels.cuh"

#include "Elasticity/material.h"

#include "Fem/Device/element_kernels.cuh"
