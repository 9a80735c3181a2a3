/* The geometry of a condition, apart from any mesh. */
#ifndef ARETE_REGIONS_H
#define ARETE_REGIONS_H

#include "Core/context.h"
#include "Core/vec3.h"
#include "arete/solid.h"

bool check_condition(context *ctx, const arete_condition *condition);

/* Gives the solid copies of its conditions, without ARETE_AUTOMATIC. */
bool place_regions(context *ctx, arete_solid *solid);

static inline bool is_dirichlet(const arete_condition *condition) {
  return condition->type == ARETE_FIXED || condition->type == ARETE_DISPLACEMENT;
}

static inline bool has_values(const arete_condition *condition) {
  return condition->value_array.data && condition->type != ARETE_FIXED;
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
