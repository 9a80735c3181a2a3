#include "Elasticity/selector.h"
#include "Elasticity/faces.h"

/* In cells. It covers coordinates that were stored as float. */
static const double tolerance = 1e-4;

/* On a turned image, the grid's side that faces most nearly that way. */
static void find_side(selector *self, bounds extent, arete_side side) {
  vec3 outward = {0};
  outward.at[side / 2] = side % 2 ? 1 : -1;
  outward = to_grid_axes(self->model, outward);
  self->side_axis = largest_axis(outward);
  self->side_plane =
      (outward.at[self->side_axis] > 0 ? extent.upper : extent.lower).at[self->side_axis];
}

bool prepare_selector(context *ctx, const arete_solid *solid, const voxel_model *model,
                      const boundary *outer, bounds extent, int index, selector *self) {
  const arete_condition *condition = &solid->conditions[index];
  *self = (selector){solid, model, outer,     prepare_region(condition, tolerance * model->unit),
                     0,     0,     tolerance, NULL};
  if (condition->region == ARETE_REGION_SIDE)
    find_side(self, extent, condition->side);
  if ((condition->region != ARETE_REGION_FACE && condition->region != ARETE_REGION_ARRAY) ||
      !acts_on_facets(solid, condition))
    return true;
  self->chosen = NEW_ZEROED(ctx, bool, outer->facets.count);
  if (!self->chosen || outer->facets.count == 0)
    return self->chosen;
  if (condition->region == ARETE_REGION_FACE)
    return choose_face(ctx, model, outer, condition, self->chosen);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < outer->facets.count; i++) {
    const point_blend blend =
        blend_at_facet(solid, model, outer, (const facet *)outer->facets.items + i);
    self->chosen[i] = count_marked(&condition->region_array, &blend) == blend.count;
  }
  return true;
}
