/* Matrices with one number for each pair of nodes, which acts on every axis alike. */
#ifndef ARETE_NODAL_MATRIX_H
#define ARETE_NODAL_MATRIX_H

#include "Fem/Integrals/element_integrals.h"
#include "Fem/assembly.h"

typedef struct nodal_matrix {
  const fem_space *space;
  assembly stored;
} nodal_matrix;

/* The consistent mass, for a density of each label, or of 1 for NULL. */
bool assemble_mass(context *ctx, const fem_space *space, const double *densities,
                   nodal_matrix *self);
/* The geometric stiffness, times a factor. */
bool assemble_initial_stress(context *ctx, strained_solid solid, double factor, nodal_matrix *self);

/* This rank's part, with nothing constrained. */
void multiply_nodal_part(context *ctx, const nodal_matrix *self, vector x, vector y);

static inline void multiply_nodal(context *ctx, const nodal_matrix *self, vector x, vector y) {
  multiply_nodal_part(ctx, self, x, y);
  sum_shared(ctx, self->space->halo, y);
}

static inline void release_nodal_matrix(context *ctx, nodal_matrix *self) {
  release_block_csr(ctx, &self->stored.matrix);
}

#endif
