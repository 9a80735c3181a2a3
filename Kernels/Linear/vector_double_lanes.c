#define WIDE_DOUBLE
#include "Linear/vector_loops.h"
