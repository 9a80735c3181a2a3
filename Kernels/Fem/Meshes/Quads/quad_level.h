/* One level of a refined mesh of linear quadrilaterals, with its operator but no matrix. */
#ifndef ARETE_QUAD_LEVEL_H
#define ARETE_QUAD_LEVEL_H

#include "Fem/Meshes/mesh_space.h"
#include "Fem/device_kernels.h"
#include "Fem/operator.h"

typedef struct quad_level {
  const fem_operator *a; /* an element's children share its coefficients */
  const mesh_level *mesh;
  int halvings; /* down to the finest */
  coloured_chunks chunks;
  /* By precision; see quadrilateral.h. Without them in double, each product works them out. */
  vector numbers[2];
  vector mass_diagonal[2]; /* optional, for each precision */
  constraints constraints;
  interpolation to_coarser;
  struct patch_smoother *patches;
  device_elements copy;
  device_block *device_numbers[2];
} quad_level;

/* For a space with patches. */
extern const operator_methods quad_operator_methods;

static inline int64_t unknowns_of(const quad_level *self) {
  return 2 * (int64_t)self->mesh->elements.node_count;
}

bool store_quad_numbers(context *ctx, quad_level *self, precision kind);

/* For products in that precision. The first level only ever has its constraints cleared. */
void upload_quads(context *ctx, quad_level *self, bool with_numbers, precision kind);

void add_quad_level_forces(context *ctx, const quad_level *self, vector u, vector force);
void clear_quad_constraints(context *ctx, const quad_level *self, vector v);

/* As those of fem_operator. */
linear_map quad_matrix(const quad_level *self);
linear_map quad_magnitudes(const quad_level *self);

/* Of K alone. */
vector quad_diagonal(context *ctx, const quad_level *self, precision kind);

element_matrices quad_matrices(const quad_level *self);

typedef struct quad_job {
  const quad_level *level;
  const void *u;
} quad_job;

#endif
