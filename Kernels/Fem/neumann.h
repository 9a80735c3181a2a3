/* Neumann conditions: f_a = integral of N_a t over the selected part of the boundary. */
#ifndef ARETE_NEUMANN_H
#define ARETE_NEUMANN_H

#include "Fem/constraints.h"

typedef struct boundary_integral {
  /* Optional: only these parts count. */
  const constrained_parts *parts;
  /* Optional: without a flux, only the areas are found. */
  vec3 (*flux)(const selector *where, const boundary_point *at);
  double factor;
  const constraints *constraints;
  vector sums;
  int16_t *last_condition; /* of each node that gets a share */
  /* The results. */
  const selector *where;
  struct {
    double selected_area, counted_area;
    vec3 total;
    double size, on_free_unknowns, across; /* sums of absolute values */
  } found;
} boundary_integral;

/* If the region has no face, the selector becomes loose. */
bool integrate_over_boundary(context *ctx, selector *where, boundary_integral *self);

/* Once all conditions have been integrated. */
static inline bool complete_last_conditions(context *ctx, const fem_space *space, int16_t *last) {
  return reduce_shared(ctx, nodes_in(space->halo), last, ARETE_INT16, 1, ARETE_MAXIMUM);
}

#endif
