/* On several ranks the solid is first moved to where it is to be solved, and its fields are moved
 * back at the end. A surface is not: every rank has all of it. */
#ifndef ARETE_DISTRIBUTION_H
#define ARETE_DISTRIBUTION_H

#include "Core/extents.h"
#include "Fem/Recovery/recovery.h"
#include "Parallel/Ranks/delivery.h"
#include "Parallel/Ranks/subdomains.h"
#include "arete/elasticity.h"

typedef struct distribution {
  arete_solid solid; /* it points at the rest, and at copies of all arrays */
  arete_image image;
  arete_subdomain subdomain;
  arete_mesh mesh;
  subdomain_move of_samples, of_points;
  delivery cells;  /* kept only if they have body forces */
  delivery points; /* its items are the given mesh's points */
  delivery askers; /* points that are no node on their own rank ask one that is... */
  int32_t *asked;  /* ...which, for each received question */
} distribution;

/* A rank without data gets the arrays that the others have, so that all take the same steps. */
const arete_solid *complete_solid(context *ctx, const arete_solid *given);

/* NULL, without an error, where nothing moves. */
distribution *distribute_solid(context *ctx, const arete_solid *given, double threshold);

/* The solid that this rank solves, with the values that `given` now has in its conditions. */
const arete_solid *local_solid(distribution *self, const arete_solid *given);

/* Replaces the body forces and the conditions' value arrays by those that `given` now has. */
bool move_loads(context *ctx, distribution *self, const arete_solid *given);

/* How many tuples an array on the solid's points has, and how many its body forces. */
int64_t points_of_solid(const arete_solid *solid);
int64_t length_of_body_forces(const arete_solid *solid);

bool return_fields(context *ctx, const distribution *self, const arete_solid *given, recovery *job);

/* ---- For images and meshes ---- */

/* One of a solid's optional arrays. */
typedef struct solid_array {
  arete_values *values;
  bool on_points;
} solid_array;

static inline int array_count(const arete_solid *solid) { return 3 + 2 * solid->condition_count; }
solid_array array_of(arete_solid *solid, int index);

/* The first one to three numbers of the listed items, or of the first `count`, as doubles. */
arete_values copy_as_doubles(context *ctx, const arete_values *values, const int32_t *items,
                             int64_t count);

/* From the caller's array to this rank's copy. */
void move_image_array(context *ctx, const distribution *self, solid_array array);
void move_mesh_array(context *ctx, const distribution *self, solid_array array);

bool distribute_image(context *ctx, const arete_solid *given, double threshold, distribution *self);
bool return_to_image(context *ctx, const distribution *self, const arete_solid *given,
                     recovery *job);
bool distribute_mesh(context *ctx, const arete_mesh *given, distribution *self);
bool return_to_mesh(context *ctx, const distribution *self, const arete_mesh *given, recovery *job);

#endif
