/* On several ranks the solid is first moved to where it is to be solved, and its fields are moved
 * back at the end. A surface is not: every rank has all of it. */
#ifndef ARETE_SPREAD_H
#define ARETE_SPREAD_H

#include "Core/extents.h"
#include "Ranks/delivery.h"
#include "arete/elasticity.h"

typedef struct spread_solid {
  arete_solid solid; /* it points at the rest, and at copies of all arrays */
  arete_image image;
  arete_brick brick;
  arete_mesh mesh;
  delivery points; /* its items are the given mesh's points */
  delivery askers; /* points that are no node on their own rank ask one that is... */
  int32_t *asked;  /* ...which, for each received question */
} spread_solid;

/* A rank without data gets the arrays that the others have, so that all take the same steps. */
const arete_solid *complete_solid(context *ctx, const arete_solid *given);

spread_solid *spread_over_ranks(context *ctx, const arete_solid *given,
                                const arete_elasticity_options *options);
bool return_fields(context *ctx, const spread_solid *self, const arete_solid *given, double scale,
                   arete_elasticity_result *result);

/* ---- For the models ---- */

/* One of a solid's optional arrays. */
typedef struct solid_array {
  arete_values *values;
  bool on_points;
} solid_array;

static inline int array_count(const arete_solid *solid) { return 2 + 2 * solid->condition_count; }
solid_array array_of(arete_solid *solid, int index);

/* The first one to three numbers of the listed items, or of the first `count`, as doubles. */
arete_values copy_as_doubles(context *ctx, const arete_values *values, const int32_t *items,
                             int64_t count);

bool spread_image(context *ctx, const arete_solid *given, double threshold, spread_solid *self);
bool return_to_image(context *ctx, const spread_solid *self, const arete_solid *given,
                     arete_elasticity_result *result);
bool spread_mesh(context *ctx, const arete_mesh *given, spread_solid *self);
bool return_to_mesh(context *ctx, const spread_solid *self, const arete_mesh *given, double scale,
                    arete_elasticity_result *result);

#endif
