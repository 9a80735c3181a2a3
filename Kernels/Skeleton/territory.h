#ifndef ARETE_TERRITORY_H
#define ARETE_TERRITORY_H

#include "Skeleton/skeleton.h"

/* For each sample of `part`, the segment of the nearest skeleton point, or -1 if that is farther
 * than so many of its radii. Points are first moved to their nearest sample. */
int32_t *find_territories(context *ctx, const frame *place, arete_extent part,
                          const arete_skeleton *found, double radii);

#endif
