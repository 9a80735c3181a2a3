/* Integration points on the solid's boundary, over which loads are spread. */
#ifndef ARETE_FACETS_H
#define ARETE_FACETS_H

#include "Elasticity/voxel_model.h"

typedef struct facet {
  vec3 position; /* in grid coordinates */
  double area;   /* in world units */
} facet;

/* The exposed faces of an image's elements, or a surface's own triangles cut along the grid. */
bool list_facets(context *ctx, const voxel_model *model, list *facets);

#endif
