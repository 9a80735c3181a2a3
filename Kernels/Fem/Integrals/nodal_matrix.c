#include "Fem/Integrals/nodal_matrix.h"

typedef struct scaled_integral {
  strained_solid solid;
  const double *of_label;
  double factor;
} scaled_integral;

static void scale_matrix(const scaled_integral *self, int32_t element, double *matrix) {
  const fem_space *space = self->solid.space;
  const int n = size_of_element(&space->elements, element);
  const double factor = self->of_label ? self->of_label[label_of(space, element)] : self->factor;
  for (int k = 0; k < n * n; k++)
    matrix[k] *= factor;
}

static void compute_mass(const void *source, int32_t element, double *matrix) {
  const fem_space *space = ((const scaled_integral *)source)->solid.space;
  space->integrals->find_mass(space, element, matrix);
  scale_matrix(source, element, matrix);
}

static void compute_initial_stress(const void *source, int32_t element, double *matrix) {
  const strained_solid *solid = &((const scaled_integral *)source)->solid;
  solid->space->integrals->find_initial_stress(solid, element, matrix);
  scale_matrix(source, element, matrix);
}

static bool assemble(context *ctx, const scaled_integral *integral,
                     void (*compute)(const void *, int32_t, double *), nodal_matrix *self) {
  const fem_space *space = integral->solid.space;
  element_matrices source = {space->elements, 1, compute, .self = integral};
  source.elements.count = solid_elements(space);
  *self = (nodal_matrix){.space = space};
  return assemble_elements(ctx, &source, &self->stored);
}

bool assemble_mass(context *ctx, const fem_space *space, const double *densities,
                   nodal_matrix *self) {
  return assemble(ctx, &(scaled_integral){{.space = space}, densities, 1}, compute_mass, self);
}

bool assemble_initial_stress(context *ctx, strained_solid solid, double factor,
                             nodal_matrix *self) {
  const element_integrals *integrals = solid.space->integrals;
  if (integrals->prepare && !(solid.prepared = integrals->prepare(ctx, &solid)))
    return false;
  assemble(ctx, &(scaled_integral){solid, NULL, factor}, compute_initial_stress, self);
  release(ctx, solid.prepared);
  return !failed(ctx);
}

static inline void multiply_row(const csr *a, int components, int64_t row, const double *x,
                                double *y) {
  vec3 sum = {0};
  for (int64_t at = a->start[row]; at < a->start[row + 1]; at++)
    sum = add_scaled3(sum, a->value[at], node_vector(x, components, a->column[at]));
  for (int k = 0; k < components; k++)
    y[components * row + k] = sum.at[k];
}

void multiply_nodal_part(context *ctx, const nodal_matrix *self, vector x, vector y) {
  const csr *a = &self->stored.matrix.blocks;
  if (failed(ctx))
    return;
  if (x.device) {
    matrix_rows rows = rows_of_csr(a, 1);
    rows.sides = self->space->components;
    multiply_on_device(ctx, &rows, x, y, false);
    return;
  }
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < a->rows; row++)
    if (self->space->components == 3)
      multiply_row(a, 3, row, x.data, y.data);
    else
      multiply_row(a, 2, row, x.data, y.data);
}
