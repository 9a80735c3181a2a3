/* Neumann conditions: f_a = integral of N_a t over the selected part of the boundary. */
#ifndef ARETE_NEUMANN_H
#define ARETE_NEUMANN_H

#include "Fem/constraints.h"

enum { MEASURED_VECTORS = 9 };

typedef void point_visitor(struct boundary_integral *integral, const boundary_point *at);

typedef struct boundary_integral {
  /* Optional: only these parts count. */
  const constrained_parts *parts;
  /* Optional: without a flux, only the areas are found. */
  vec3 (*flux)(const struct boundary_integral *integral, const boundary_point *at);
  /* Optional. It adds to `measured`; or to the target, where the points list their nodes. */
  point_visitor *visit;
  const void *source;
  void *target;
  bool smooths; /* finite cells then give the normals of the smooth face, not the facets' */
  const constraints *constraints;
  vector sums;
  int16_t *last_condition; /* of each node that gets a share */
  /* The results. */
  const selector *where;
  struct boundary_sums {
    double selected_area, counted_area;
    vec3 positions;     /* times their areas */
    vec3 total, moment; /* about the space's origin, and with its unit of length */
    vec3 measured[MEASURED_VECTORS];
    double size, on_free_unknowns, across; /* sums of absolute values */
  } found;
  context *ctx; /* for a space that visits its faces on all threads */
} boundary_integral;

/* If a load's region has no face, the selector becomes loose. */
bool integrate_over_boundary(context *ctx, selector *where, boundary_integral *self);

/* A thread adds to a copy of the integral with nothing found. This takes that back. */
static inline void add_boundary_sums(boundary_integral *self, const struct boundary_sums *part) {
  for (size_t k = 0; k < sizeof *part / sizeof(double); k++)
    ((double *)&self->found)[k] += ((const double *)part)[k];
}

/* Once all conditions have been integrated. */
static inline bool complete_last_conditions(context *ctx, const fem_space *space, int16_t *last) {
  return reduce_shared(ctx, nodes_in(space->halo), last, ARETE_INT16, 1, ARETE_MAXIMUM);
}

#endif
