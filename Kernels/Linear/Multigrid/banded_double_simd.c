#define WIDE_DOUBLE
#include "Linear/Multigrid/banded_loops.h"
