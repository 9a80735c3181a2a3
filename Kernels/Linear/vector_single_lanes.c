#include "Linear/vector_loops.h"
