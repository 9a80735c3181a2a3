/* The unknowns that are not solved for: those of Dirichlet conditions, and those that pin a
 * rigid-body mode. Operators have zeros in their rows and columns. */
#ifndef ARETE_CONSTRAINTS_H
#define ARETE_CONSTRAINTS_H

#include "Fem/selector.h"

typedef struct constraints {
  uint8_t *axes;           /* of each node, a bit for each axis */
  int64_t count, *unknown; /* rising */
  /* Of each of those. A pin has the condition -1 and the value 0. */
  int16_t *condition;
  double *value;
} constraints;

/* What the Dirichlet conditions have said so far, of each node and of each unknown. Only the
 * unknowns of `axes` have a condition and a value. */
typedef struct dirichlet_marks {
  uint8_t *axes;
  int16_t *condition;
  double *value;
} dirichlet_marks;

/* In nodes. */
typedef struct dirichlet_report {
  int64_t selected, overridden;
} dirichlet_report;

/* Replaces the marks by those of the solid's conditions, and fills a report for each. */
bool mark_dirichlet(context *ctx, const selector *base, dirichlet_marks *marks,
                    dirichlet_report *reports);
void release_marks(context *ctx, const dirichlet_marks *marks);

/* Lists the unknowns of `axes`, with what the marks say of them. */
bool list_constraints(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                      constraints *self);
void take_marked_values(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                        const constraints *self);

/* The parts of the space, and whether each has a marked node. */
typedef struct constrained_parts {
  int32_t *part_of; /* each element */
  int32_t count;
  bool *constrained;
  int64_t loose_elements, elements;
} constrained_parts;

bool find_constrained_parts(context *ctx, const fem_space *space, const dirichlet_marks *marks,
                            constrained_parts *self);

/* Adds up, for each condition, the forces that are given for the listed unknowns. */
bool sum_by_condition(context *ctx, const fem_space *space, const constraints *self,
                      const double *forces, int condition_count, vec3 *sums);

/* The sum of the sizes of some forces: on the pins, and on all other unknowns with the load. */
void measure_forces(context *ctx, const fem_space *space, const constraints *self,
                    const double *forces, vector load, double *on_pins, double *elsewhere);

/* Whether any of these values, one for each listed unknown, is not 0. */
bool any_is_nonzero(context *ctx, const constraints *self, const double *values);

/* -1 for an unknown that is free or pinned. */
static inline int condition_of(const constraints *self, int components, int64_t node, int axis) {
  return self->axes[node] >> axis & 1
             ? self->condition[find_word((const uint64_t *)self->unknown, self->count,
                                         (uint64_t)(components * node + axis))]
             : -1;
}

/* On the host. NULL stands for none. */
static inline void clear_constrained(const constraints *self, vector v) {
  for (int64_t i = 0; self && i < self->count; i++)
    write_entry(v, self->unknown[i], 0);
}

#endif
