#define WIDE_DOUBLE
#include "Linear/block_rows.h"
