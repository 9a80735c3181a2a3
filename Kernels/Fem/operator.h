/* A = K + D, with zeros in the rows and columns of constrained unknowns. K is the matrix of a weak
 * form on a space, and D a time step's mass, which is diagonal where the space can lump it. A
 * corotational K is the sum of R K_e R^T over the elements; see corotation.h.
 *
 * A "state" is a vector of all unknowns, in double, wherever the operator works with it. */
#ifndef ARETE_OPERATOR_H
#define ARETE_OPERATOR_H

#include "Fem/assembly.h"
#include "Fem/constraints.h"
#include "Fem/form.h"
#include "Linear/Multigrid/multigrid.h"

/* The inner forces of a step from `before` to `now`. Each element's strain is that of `now` plus
 * old_strain times that of `before`; its rotation lies the share old_rotation of the way back. */
typedef struct force_blend {
  vector now, before;
  double old_strain, old_rotation;
  vector energies; /* optional: receives each element's, doubled */
} force_blend;

typedef struct operator_use {
  precision inner; /* of the preconditioner */
  bool on_device;
  bool assembled; /* the preconditioner needs the whole matrix */
} operator_use;

typedef struct fem_operator {
  const fem_space *space;
  weak_form form;
  const constraints *constraints;
  vector mass_diagonal; /* may have no entries */
  bool corotational;
  double mass_factor; /* where it cannot, D is this times the integrals of N_a N_b */
  /* Its own. */
  const struct operator_methods *methods;
  operator_use use;
  linear_map matrix, magnitudes; /* see linear_system */
  assembly assembled;
  bool states_on_device;
  vector state_diagonal; /* D as a state */
  /* Its rotations lie on the device. A preconditioner is then built seldom, and ages. */
  bool ages;
  double factor_bytes; /* if it factorizes itself */
} fem_operator;

typedef struct operator_methods {
  size_t size; /* of the struct that begins with a fem_operator */
  /* Sets the matrix and the magnitudes if they need no assembly, and uploads what `use` asks for.
   */
  bool (*prepare)(context *ctx, fem_operator *self);
  /* These give this rank's part, with nothing constrained. The second sets the rotations. */
  void (*multiply)(context *ctx, const fem_operator *self, vector u, vector force);
  void (*corotate)(context *ctx, fem_operator *self, const force_blend *blend, vector force);
  element_matrices (*matrices)(const fem_operator *self);
  level_function *describe_level, *fill_level; /* on the operator; see level_source */
  /* If it ages: before a preconditioner is built, and to make that follow the rotations. */
  void (*fetch)(context *ctx, fem_operator *self);
  linear_map (*follow)(context *ctx, fem_operator *self, linear_map preconditioner);
  /* For a mass_factor: u = D u. */
  void (*multiply_by_mass)(context *ctx, const fem_operator *self, vector u);
  /* In place of matrices and levels: its own direct solver, for its rotations as they are now. */
  linear_map (*factorize)(context *ctx, fem_operator *self);
} operator_methods;

/* From the fields of `given` that are not an operator's own. */
fem_operator *new_operator(context *ctx, const operator_methods *methods, fem_operator given);
bool prepare_operator(context *ctx, fem_operator *self, operator_use use);
bool assemble_operator(context *ctx, fem_operator *self);

/* force = K u, with the rotations of the last corotated_forces. */
void linear_forces(context *ctx, const fem_operator *self, vector u, vector force);
void corotated_forces(context *ctx, fem_operator *self, const force_blend *blend, vector force);
/* u = D u */
void multiply_by_mass(context *ctx, const fem_operator *self, vector u);
/* u . K u / 2, or its corotational counterpart. */
double energy_of(context *ctx, fem_operator *self, vector u, vector scratch);
/* |A| (|u| + floor), which bounds the rounding error of a residual. */
void bound_forces(context *ctx, const fem_operator *self, vector u, double floor, vector bound);

static inline bool has_mass(const fem_operator *self) {
  return has_entries(self->mass_diagonal) || self->mass_factor > 0;
}

static inline vector new_state(context *ctx, const fem_operator *self) {
  return new_vector_on(ctx, self->states_on_device, unknown_count(self->space), DOUBLE);
}

/* For dot products of vectors like this one. */
static inline number new_sum(context *ctx, const fem_operator *self, vector like) {
  return new_number(ctx, like, self->space->halo);
}

/* Of a vector that integrals have filled. */
static inline void make_state(context *ctx, const fem_operator *self, vector *v) {
  if (self->states_on_device && !v->device)
    move_to_device(ctx, v);
}

/* How many states fit into a quarter of the free memory, or into that many bytes. */
double states_that_fit(context *ctx, const fem_operator *self, double most_bytes);

/* For the operators: force = D u, which the elements then add to. D may have no entries. */
static inline void begin_product_with(context *ctx, vector diagonal, vector u, vector force) {
  if (diagonal.data)
    vector_multiply(ctx, diagonal, u, force);
  else
    vector_zero(ctx, force);
}

#endif
