/* Laplace's equation inside all unsettled charts at once, with given values on their borders. */
#ifndef ARETE_LAPLACE_H
#define ARETE_LAPLACE_H

#include "Linear/Matrices/csr.h"
#include "Parameterization/layout.h"

typedef struct laplace_system {
  int32_t *unknown; /* of each vertex; -1 on a border */
  csr matrix;
  csr symmetric; /* for the preconditioner; empty if the matrix is symmetric itself */
  vector load;
} laplace_system;

/* `values` has the fixed values on the borders, and the sources inside. */
bool assemble_laplace(context *ctx, const layout *from, const triangle_mesh *mesh,
                      const double *weight, bool symmetric, const uv_pair *values,
                      laplace_system *self);
/* Writes the inner values of the first `count` vertices, and releases the system. */
bool solve_laplace(context *ctx, laplace_system *self,
                   const arete_parameterization_options *options, int32_t count, uv_pair *values,
                   arete_convergence *report);

#endif
