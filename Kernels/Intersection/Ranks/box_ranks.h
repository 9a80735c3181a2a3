#ifndef ARETE_BOX_RANKS_H
#define ARETE_BOX_RANKS_H

#include "Intersection/box_set.h"

/* All of arete_intersect_box_blocks that follows the checks. */
bool intersect_on_ranks(context *ctx, box_set *given, const arete_box_options *options,
                        arete_box_result *result);

#endif
