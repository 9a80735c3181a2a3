#ifndef ARETE_PART_SIZES_H
#define ARETE_PART_SIZES_H

#include "Fem/space.h"

/* The elements of each of number_parts's parts, on all ranks. */
int64_t *measure_parts(context *ctx, const fem_space *space, const int32_t *part_of,
                       int32_t part_count);

#endif
