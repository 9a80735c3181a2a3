/* Finds the triangles whose boxes meet, tests them, and reports by cell and by part. */
#ifndef ARETE_CROSSINGS_H
#define ARETE_CROSSINGS_H

#include "Intersection/NarrowPhase/triangle_soup.h"

bool boxes_of_soup(context *ctx, const triangle_soup *soup, box_set *set);

/* `visiting`, of each triangle, is optional: a pair of two such is another rank's. The totals and
 * the parts that meet are those of all ranks. */
bool intersect_soup(context *ctx, const triangle_soup *soup, const uint8_t *visiting,
                    double most_pairs, arete_mesh_intersection_result *result);

#endif
