/* Integration points on the solid's boundary, over which loads are spread. */
#ifndef ARETE_FACETS_H
#define ARETE_FACETS_H

#include "Elasticity/Voxels/voxel_model.h"

typedef struct facet {
  vec3 position; /* in grid coordinates */
  double area;   /* in world units */
  /* Its triangle; or 6 times its cell in the whole grid, plus 2 times the axis, plus 1 on the high
   * side. It never falls along the list. */
  int64_t source;
} facet;

typedef struct boundary {
  list facets;
  /* For a surface, where a condition needs them. */
  int8_t *inward;        /* of each triangle */
  int32_t *corner_point; /* the input's point at each corner */
} boundary;

/* Along the model's axes. */
static inline vec3 outward_normal(const voxel_model *model, const boundary *outer,
                                  const facet *at) {
  if (model->surface)
    return to_model_axes(&model->base,
                         scale3(1 - 2 * outer->inward[at->source],
                                unit3(area_vector(model->surface, (int32_t)at->source))));
  vec3 normal = {0};
  normal.at[at->source % 6 / 2] = at->source % 2 ? 1 : -1;
  return normal;
}

/* The exposed faces of an image's elements, or a surface's own triangles cut along the grid. A rank
 * lists all that may act on its nodes. */
bool list_facets(context *ctx, voxel_model *model, list *facets);

#endif
