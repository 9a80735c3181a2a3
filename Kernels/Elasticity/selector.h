/* Where a condition acts on the voxel model. */
#ifndef ARETE_SELECTOR_H
#define ARETE_SELECTOR_H

#include "Elasticity/point_arrays.h"
#include "Elasticity/regions.h"

typedef struct selector {
  const arete_solid *solid;
  const voxel_model *model;
  const boundary *outer;
  region region;
  int side_axis;
  double side_plane, side_depth;
  bool *chosen; /* of each facet, for a face or an array; else NULL. The caller releases it */
} selector;

/* A side is that of `extent`: the whole solid, before loose parts are removed. */
bool prepare_selector(context *ctx, const arete_solid *solid, const voxel_model *model,
                      const boundary *outer, bounds extent, int index, selector *self);

/* Not for a face or an array. */
static inline bool selects_position(const selector *self, vec3 position) {
  if (self->region.condition->region == ARETE_REGION_SIDE)
    return fabs(position.at[self->side_axis] - self->side_plane) <= self->side_depth;
  return region_contains(&self->region, grid_to_world(&self->model->grid, position));
}

static inline bool selects_facet(const selector *self, int64_t i) {
  return self->chosen
             ? self->chosen[i]
             : selects_position(self, ((const facet *)self->outer->facets.items)[i].position);
}

/* Whether a condition acts through the boundary's facets, and not on the nodes in a region. */
static inline bool acts_on_facets(const arete_solid *solid, const arete_condition *condition) {
  return !is_support(condition) || condition->region == ARETE_REGION_FACE ||
         (solid->surface && (condition->region == ARETE_REGION_ARRAY || has_values(condition)));
}

#endif
