#include "Linear/Vectors/vector_loops.h"
