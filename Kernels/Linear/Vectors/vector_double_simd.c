#define WIDE_DOUBLE
#include "Linear/Vectors/vector_loops.h"
