/* From a solution to fields on the input's points and on the elements. A space finds the strain,
 * the symmetric part of the gradient, and the coefficients at each place. The caller derives its
 * fields from those. */
#ifndef ARETE_RECOVERY_H
#define ARETE_RECOVERY_H

#include "Fem/Recovery/tensor.h"
#include "Fem/constraints.h"
#include "Fem/form.h"
#include "Fem/free_strain.h"

/* One array of the fields. The first is the solution. */
typedef struct field_array {
  void **array;
  arete_type type;
  int components;
} field_array;

typedef struct recovery {
  const fem_space *space;
  weak_form form;
  const double *solution;
  bool corotational;
  double scale; /* of the solution, for the moved points */
  /* For the elements' condition_id. */
  const constraints *constraints;
  const int16_t *last_neumann;
  int field_count;
  field_array (*field_at)(arete_fields *fields, int index);
  /* A mesh gives the strain along its own axes, and voxels along the world's. */
  void (*store)(const struct recovery *self, const double *c, tensor strain, int64_t index,
                const arete_fields *fields);
  double (*measure)(const struct recovery *self, const double *c, tensor strain);
  /* The results. Those that are NULL are not wanted. */
  arete_fields *at_points;
  arete_element_mesh *elements;
  arete_subdivision *subdivision;
  uint8_t *solid;
  double *moved_points;
  summary all;
  weak_form solved_form; /* of the equations */
  double load_share;
  const free_strain *expansion; /* optional; the strain that is found lacks it */
  /* Finite cells tell whether the peak has no bound, and find the greatest local one that has. */
  bool peak_is_singular;
  summary elsewhere;
} recovery;

/* Zeroed. */
bool allocate_fields(context *ctx, const recovery *self, int64_t count, bool with_solution,
                     arete_fields *fields);

/* A surface's own points; or, if the subdivision is wanted, sets that and gives its points. */
bool find_surface_points(context *ctx, const arete_surface *surface, double longest_edge,
                         const recovery *self, arete_points *points);

/* Sets the moved points, from the solution at them. */
bool move_points(context *ctx, const arete_points *points, recovery *self);

/* Adds the blocks up in their order, and those of all ranks. */
bool add_summaries(context *ctx, const summary *blocks, int64_t count, recovery *self);

static inline size_t bytes_in(field_array self) {
  return size_of_type(self.type) * (size_t)self.components;
}

/* The Dirichlet condition of a node, or else its last Neumann condition. */
static inline int32_t condition_at(const recovery *self, int64_t node) {
  int64_t found = -1;
  for (int axis = 0; axis < self->space->components; axis++)
    found = max64(found, condition_of(self->constraints, self->space->components, node, axis));
  EACH_SLANT (own, &self->constraints->slanted, node) {
    found = max64(found, own->condition);
  }
  return found >= 0 ? (int32_t)found : self->last_neumann[node];
}

static inline tensor without_free_strain(const recovery *self, tensor strain, double free) {
  for (int axis = 0; axis < strained_axes(self->expansion); axis++)
    strain.at[axis] -= free;
  return strain;
}

/* What is left without the rotation, along the axes of the deformed solid. */
tensor corotated_strain(double g[3][3], int components);

static inline tensor strain_from(const recovery *self, double g[3][3]) {
  return self->corotational ? corotated_strain(g, self->space->components) : linear_strain(g);
}

#endif
