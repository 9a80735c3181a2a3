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
  struct boundary_sums {
    double selected_area, counted_area;
    vec3 total;
    double size, on_free_unknowns, across; /* sums of absolute values */
  } found;
  context *ctx; /* for a space that visits its faces on all threads */
} boundary_integral;

/* If the region has no face, the selector becomes loose. */
bool integrate_over_boundary(context *ctx, selector *where, boundary_integral *self);

/* A thread adds to a copy of the integral with nothing found. This takes that back. */
static inline void add_boundary_sums(boundary_integral *self, const struct boundary_sums *part) {
  self->found.selected_area += part->selected_area;
  self->found.counted_area += part->counted_area;
  self->found.total = add3(self->found.total, part->total);
  self->found.size += part->size;
  self->found.on_free_unknowns += part->on_free_unknowns;
  self->found.across += part->across;
}

/* Once all conditions have been integrated. */
static inline bool complete_last_conditions(context *ctx, const fem_space *space, int16_t *last) {
  return reduce_shared(ctx, nodes_in(space->halo), last, ARETE_INT16, 1, ARETE_MAXIMUM);
}

#endif
