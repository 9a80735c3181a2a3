#include "Linear/block_rows.h"
