/* Whether two triangles of one part that meet do more than touch. */
#ifndef ARETE_PENETRATION_H
#define ARETE_PENETRATION_H

#include "Intersection/NarrowPhase/triangle_pair.h"

/* True if they pierce each other, or lie on each other facing the same way, as the sides of bodies
 * that overlap do; by more than the share `rounding` of their coordinates. */
bool triangles_penetrate(placed_triangle a, placed_triangle b, double rounding);

#endif
