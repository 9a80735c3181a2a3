#ifndef ARETE_GRID_CUTS_H
#define ARETE_GRID_CUTS_H

#include "Intersection/box_problem.h"

/* A grid for a problem whose entries are ids. Along an axis its cells hold equally many boxes, and
 * are longer than most. The cuts of axis a are those from start[a] to start[a + 1], ascending. */
double *plan_grid_cuts(context *ctx, const box_set *set, const box_problem *problem,
                       int32_t start[MAXIMUM_AXES + 1]);

#endif
