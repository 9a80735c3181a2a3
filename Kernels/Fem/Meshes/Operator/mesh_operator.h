/* The operator on any mesh, with a stored matrix. */
#ifndef ARETE_MESH_OPERATOR_H
#define ARETE_MESH_OPERATOR_H

#include "Fem/Meshes/mesh_space.h"
#include "Fem/operator.h"
#include "Linear/Multigrid/aggregation.h"

/* Levels with stored Galerkin matrices: down the chain of meshes first, then by aggregation with
 * the rigid-body modes. Start from all zeros. */
typedef struct galerkin_levels {
  const mesh_space *space;
  const double *displacement; /* optional: where the nodes now are */
  block_csr coarse[MAXIMUM_LEVELS], prolongation[MAXIMUM_LEVELS], restriction[MAXIMUM_LEVELS];
  halo *of_aggregates[MAXIMUM_LEVELS];
  /* Of the level that is to be described. */
  int mesh; /* negative below the first */
  block_csr *matrix;
  halo *shared;
  smooth_modes modes;
  double budget; /* for the factorization */
} galerkin_levels;

/* Starts again, from the matrix on one of the meshes. */
void begin_galerkin_levels(context *ctx, const fem_operator *a, int mesh, block_csr *matrix,
                           galerkin_levels *self);
level_function describe_galerkin_level;

typedef struct mesh_operator {
  fem_operator base;
  struct rotation *rotations; /* of each element, if it is corotational */
  galerkin_levels levels;
  assembly compressible; /* the multigrid's matrix, if the law has an excess */
  struct device_mesh *copy;
} mesh_operator;

extern const operator_methods mesh_operator_methods;

/* For the loops of a law. */
typedef struct force_job {
  const mesh_operator *a;
  force_blend blend;
} force_job;

static inline element_shape element_of(const fem_operator *a, int32_t index, double *coefficients) {
  const mesh_space *mesh = mesh_of(a->space);
  element_shape self = element_in_level(mesh, finest_level(mesh), index);
  coefficients_of(&a->form, a->space, index, coefficients);
  self.excess = take_out_excess(&a->form, poisson_limit_of(mesh, self.type), coefficients);
  return self;
}

/* A corotational mesh on the device. The product integrates each element anew. The preconditioner
 * is that of an earlier shape, rotated node by node. That holds under any rigid motion, but bending
 * a slender part soon makes it stale. See operator_methods. */
bool prepare_device_mesh(context *ctx, mesh_operator *self);
void multiply_device_mesh(context *ctx, const mesh_operator *self, vector u, vector force);
void corotate_device_mesh(context *ctx, const mesh_operator *self, const force_blend *blend,
                          vector force);
void fetch_device_mesh(context *ctx, fem_operator *base);
linear_map follow_device_mesh(context *ctx, fem_operator *base, linear_map preconditioner);

#endif
