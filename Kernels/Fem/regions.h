/* The geometry of a condition, apart from any mesh. */
#ifndef ARETE_REGIONS_H
#define ARETE_REGIONS_H

#include "Core/context.h"
#include "Core/vec3.h"
#include "arete/solid.h"

bool check_condition(context *ctx, const arete_condition *condition);

/* Gives the solid copies of its conditions, without ARETE_AUTOMATIC. */
bool place_regions(context *ctx, arete_solid *solid);

static inline bool holds_axes(const arete_condition *condition) {
  return condition->type == ARETE_FIXED || condition->type == ARETE_DISPLACEMENT;
}

static inline bool is_dirichlet(const arete_condition *condition) {
  return holds_axes(condition) || condition->type == ARETE_SLIDING;
}

/* Of the smooth face that facets or voxels stand for. */
static inline bool needs_smooth_normals(const arete_condition *condition) {
  return condition->type == ARETE_SLIDING || condition->type == ARETE_BEARING;
}

static inline bool has_values(const arete_condition *condition) {
  return condition->value_array.data && condition->type >= ARETE_DISPLACEMENT &&
         condition->type <= ARETE_PRESSURE;
}

static inline bool has_condition(const arete_solid *solid, arete_condition_type type) {
  bool any = false;
  for (int index = 0; index < solid->condition_count; index++)
    any |= solid->conditions[index].type == type;
  return any;
}

static inline bool has_supports(const arete_solid *solid) {
  return has_condition(solid, ARETE_FIXED) || has_condition(solid, ARETE_DISPLACEMENT) ||
         has_condition(solid, ARETE_SLIDING);
}

/* A box, sphere, cylinder or plane, ready to be asked about many points. */
typedef struct region {
  const arete_condition *condition;
  vec3 direction[3]; /* a box's edges; the first is also a cylinder's axis or a plane's normal */
  double tolerance;
} region;

region prepare_region(const arete_condition *condition, double tolerance);
bool region_contains(const region *self, vec3 point);

#endif
