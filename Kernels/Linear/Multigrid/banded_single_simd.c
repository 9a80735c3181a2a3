#include "Linear/Multigrid/banded_loops.h"
