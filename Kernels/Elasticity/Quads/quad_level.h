/* One level of a refined mesh of linear quadrilaterals, with its stiffness but no matrix. */
#ifndef ARETE_QUAD_LEVEL_H
#define ARETE_QUAD_LEVEL_H

#include "Elasticity/Meshes/mesh_model.h"
#include "Elasticity/device_kernels.h"

typedef struct quad_level {
  const mesh_model *model;
  const mesh_level *mesh;
  int halvings; /* down to the finest */
  coloured_chunks chunks;
  /* By precision; see quadrilateral.h. Without them in double, each product works them out. */
  vector numbers[2];
  vector shift[2]; /* optional, for each precision */
  uint8_t *held_axes;
  int64_t held_count, *held;
  interpolation to_coarser;
  struct patch_smoother *patches;
  /* A cache, so these change in a constant level. */
  device_elements copy;
  device_block *device_numbers[2];
} quad_level;

static inline int64_t unknowns_of(const quad_level *self) {
  return 2 * (int64_t)self->mesh->elements.node_count;
}

/* An element's children share its material. */
static inline material quad_material(const quad_level *self, int32_t element) {
  return lame_constants(&self->model->base, element << 2 * self->halvings);
}

/* Sets model->quads. */
bool describe_quad_levels(context *ctx, mesh_model *model);
bool store_quad_numbers(context *ctx, quad_level *self, precision kind);

void add_quad_level_forces(context *ctx, const quad_level *self, vector u, vector force);
void clear_quad_held(context *ctx, const quad_level *self, vector v);
/* With the shift, and zeros for the held unknowns. */
linear_map quad_stiffness(const quad_level *self);
linear_map quad_magnitudes(const quad_level *self);
/* Of the stiffness alone. */
vector quad_diagonal(context *ctx, const quad_level *self, precision kind);
element_matrices quad_matrices(const quad_level *self);

typedef struct quad_job {
  const quad_level *level;
  const void *u;
} quad_job;
PRECISION_DECLARE(run_function, add_quad_forces);
PRECISION_DECLARE(run_function, add_quad_diagonals);
PRECISION_DECLARE(run_function, find_quad_numbers);

#endif
