#ifndef ARETE_MESH_RANKS_H
#define ARETE_MESH_RANKS_H

#include "Intersection/NarrowPhase/triangle_soup.h"

/* Like intersect_soup, with the soups of all ranks. */
bool intersect_soups(context *ctx, const triangle_soup *given, double most_pairs,
                     arete_mesh_intersection_result *result);

#endif
