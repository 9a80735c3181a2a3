/* How the parts of a periodic cell join those of the next cells. A path through the solid that
 * returns to its start in another cell winds by so many periods. A body without such a path is a
 * loose particle, and one that winds in one direction only is a rod, which can turn about itself.
 */
#ifndef ARETE_PERIODS_H
#define ARETE_PERIODS_H

#include "Homogenization/specimen.h"

/* Before the space is wrapped: marks the parts that wind through shared faces. */
bool mark_endless_parts(context *ctx, const specimen *self, bool *marks);

/* After it: holds one unknown for each rigid motion that repeats. `axes` is of each node. */
bool pin_periodic_bodies(context *ctx, const specimen *self, uint8_t *axes);

#endif
