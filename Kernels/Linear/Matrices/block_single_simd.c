#include "Linear/Matrices/block_rows.h"
