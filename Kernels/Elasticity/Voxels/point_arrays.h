/* Reads the arrays that conditions name. They lie on a surface's points, or on an image's samples
 * or their corners. */
#ifndef ARETE_POINT_ARRAYS_H
#define ARETE_POINT_ARRAYS_H

#include "Elasticity/Voxels/facets.h"
#include "arete/elasticity.h"

/* The points that a place takes its value from. The weights add up to 1, unless there is none. */
typedef struct point_blend {
  int count;
  int64_t point[8];
  double weight[8];
} point_blend;

point_blend blend_at_facet(const arete_solid *solid, const voxel_model *model,
                           const boundary *outer, const facet *at);
/* For images. */
point_blend blend_at_node(const arete_solid *solid, const voxel_model *model,
                          const int32_t place[3]);

/* The first `numbers` of each point. */
vec3 blended_value(const arete_values *values, int numbers, const point_blend *blend);
int count_marked(const arete_values *values, const point_blend *blend);

#endif
