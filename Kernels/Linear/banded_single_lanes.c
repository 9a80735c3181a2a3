#include "Linear/banded_loops.h"
