/* The verdict on spheres, and on a sphere and a wall: in double and without fused arithmetic. Along
 * a periodic axis the nearest image counts. */
#ifndef ARETE_SPHERES_H
#define ARETE_SPHERES_H

#include "Intersection/BroadPhase/box_search.h"

/* Its objects are a box_set. */
narrow_phase_function test_spheres;
/* Between the surfaces, without the padding. */
void measure_gaps(const box_set *set, const id_pair *pairs, int64_t count, double *gaps);

/* The same for the hits in a column, from its centres. */
void fetch_centres(const arete_points *points, const int32_t *ids, int32_t count, vec3 *centres);
/* At most NARROW_BATCH. */
void expand_hits(const int32_t *ids, const vec3 *centres, double radius, const int32_t *hits,
                 int count, id_pair *pairs, double *gaps);

#endif
