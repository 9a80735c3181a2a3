/* The free rigid-body modes Z, made orthonormal in a mass M. A displacement u - Z Z^T M u has no
 * momentum, and a load f - M Z Z^T f is in balance. */
#ifndef ARETE_MOMENTUM_H
#define ARETE_MOMENTUM_H

#include "Fem/Integrals/nodal_matrix.h"
#include "Fem/Rigid/rigid_modes.h"

typedef struct free_motions {
  const nodal_matrix *mass;
  rigid_bodies bodies;
  int64_t count;        /* of all bodies */
  vector motion, force; /* scratch */
} free_motions;

bool prepare_free_motions(context *ctx, const rigid_modes *modes, const nodal_matrix *mass,
                          free_motions *self);
void release_free_motions(context *ctx, const free_motions *self);

void take_out_momentum(context *ctx, const free_motions *self, vector u);
void take_out_inertia(context *ctx, const free_motions *self, vector load);

/* Writes one mode of all bodies, counted through them. Returns whether it turns. */
bool write_free_motion(context *ctx, const fem_space *space, const rigid_bodies *bodies,
                       int64_t index, vector u);

#endif
