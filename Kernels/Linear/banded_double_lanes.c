#define WIDE_DOUBLE
#include "Linear/banded_loops.h"
