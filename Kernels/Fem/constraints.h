/* The unknowns that are not solved for: those of Dirichlet conditions, and those that pin a
 * rigid-body mode. Operators have zeros in their rows and columns, and likewise along slants. */
#ifndef ARETE_CONSTRAINTS_H
#define ARETE_CONSTRAINTS_H

#include "Fem/selector.h"
#include "Fem/slants.h"

typedef struct constraints {
  uint8_t *axes;           /* of each node, a bit for each axis */
  int64_t count, *unknown; /* rising */
  /* Of each of those. A pin has the condition -1 and the value 0. */
  int16_t *condition;
  double *value; /* and then of each slant */
  slants slanted;
} constraints;

/* The length of a list with a number for each listed unknown, and then for each slant. */
static inline int64_t held_count(const constraints *self) {
  return self->count + self->slanted.count;
}

/* Reads and writes such lists, wherever the vector is. Start from the first two fields. */
typedef struct held_entries {
  const constraints *of;
  int components;
  listed_entries along_axes;
} held_entries;

void read_held(context *ctx, held_entries *self, vector v, double *values);
/* NULL writes zeros. */
void write_held(context *ctx, held_entries *self, const double *values, vector v);

/* What the Dirichlet conditions have said so far, of each node and of each unknown. Only the
 * unknowns of `axes` have a condition and a value. */
typedef struct dirichlet_marks {
  uint8_t *axes;
  int16_t *condition;
  double *value;
  slants slanted;
} dirichlet_marks;

typedef struct dirichlet_report {
  int64_t selected, overridden; /* nodes */
  vec3 centroid;                /* of the region's faces, or else of its nodes */
  bool is_round;                /* of a Sliding condition */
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

/* Once the marks of the parts have changed. */
bool count_loose_elements(context *ctx, const fem_space *space, constrained_parts *self);

/* The moment is about the space's origin, and has its unit of length. */
typedef struct resultant {
  vec3 force, moment;
} resultant;

/* Adds up, for each condition, a list of forces; see held_count. */
bool sum_by_condition(context *ctx, const fem_space *space, const constraints *self,
                      const double *forces, int condition_count, resultant *sums);

/* The sum of the sizes of some forces: on the pins, and on all other unknowns with the load. */
void measure_forces(context *ctx, const fem_space *space, const constraints *self,
                    const double *forces, vector load, double *on_pins, double *elsewhere);

/* Whether any value of a list is not 0; see held_count. */
bool any_is_nonzero(context *ctx, const constraints *self, const double *values);

/* -1 for an unknown that is free or pinned. */
static inline int condition_of(const constraints *self, int components, int64_t node, int axis) {
  return self->axes[node] >> axis & 1
             ? self->condition[find_word((const uint64_t *)self->unknown, self->count,
                                         (uint64_t)(components * node + axis))]
             : -1;
}

/* On the host. NULL stands for none. */
void clear_constrained(context *ctx, const constraints *self, vector v);

/* The same for forces and displacements, which also lose their parts along slants. */
static inline void keep_free(context *ctx, const constraints *self, int components, vector v) {
  clear_constrained(ctx, self, v);
  if (self)
    write_slanted(ctx, &self->slanted, components, NULL, v);
}

#endif
