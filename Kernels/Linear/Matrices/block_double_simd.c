#define WIDE_DOUBLE
#include "Linear/Matrices/block_rows.h"
