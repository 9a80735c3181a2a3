#include "Fem/Meshes/Quads/quad_level.h"

bool store_quad_numbers(context *ctx, quad_level *self, precision kind) {
  const int64_t count =
      (9 + self->a->form.law->coefficient_count) * padded_count(self->mesh->elements.count);
  self->numbers[kind] = (vector){allocate(ctx, count, bytes_of(kind)), count, kind, NULL};
  if (self->numbers[kind].data)
    for_each_coloured(ctx, &self->chunks, loops_of(ctx, self->a->form.law, kind)->find_quad_numbers,
                      self, self->numbers[kind].data);
  return self->numbers[kind].data;
}

void add_quad_level_forces(context *ctx, const quad_level *self, vector u, vector force) {
  for_each_coloured(ctx, &self->chunks,
                    loops_of(ctx, self->a->form.law, u.precision)->add_quad_forces,
                    &(quad_job){self, u.data}, force.data);
}

void upload_quads(context *ctx, quad_level *self, bool with_numbers, precision kind) {
  if (!self->copy.node)
    upload_elements(ctx, &self->mesh->elements, 2, self->constraints.axes, &self->copy);
  if (!with_numbers || self->device_numbers[kind] ||
      (!self->numbers[kind].data && !store_quad_numbers(ctx, self, kind)))
    return;
  self->device_numbers[kind] = copy_on_device(ctx, self->numbers[kind]).device;
  self->copy.mass_diagonal[kind] = copy_on_device(ctx, self->mass_diagonal[kind]);
  prepare_forces(ctx, &self->copy, self->device_numbers[DOUBLE] ? DOUBLE : SINGLE);
}

void clear_quad_constraints(context *ctx, const quad_level *self, vector v) {
  if (v.device)
    ctx->device->elements[v.precision]->clear_constrained(ctx, &self->copy, v);
  else
    clear_constrained(ctx, &self->constraints, v);
}

static void apply_constrained(context *ctx, const void *level, vector u, vector force) {
  const quad_level *self = level;
  if (u.device) {
    const device_elements *copy = &self->copy;
    ctx->device->elements[u.precision]->quad_forces(ctx, copy, self->device_numbers[u.precision],
                                                    u);
    ctx->device->elements[u.precision]->sum_forces(ctx, copy, &u, force);
    return;
  }
  begin_product_with(ctx, self->mass_diagonal[u.precision], u, force);
  add_quad_level_forces(ctx, self, u, force);
  clear_constrained(ctx, &self->constraints, force);
}

linear_map quad_matrix(const quad_level *self) { return (linear_map){apply_constrained, self}; }

vector quad_diagonal(context *ctx, const quad_level *self, precision kind) {
  const vector diagonal = new_vector(ctx, unknowns_of(self), kind);
  if (diagonal.data)
    for_each_coloured(ctx, &self->chunks,
                      loops_of(ctx, self->a->form.law, kind)->add_quad_diagonals, self,
                      diagonal.data);
  return diagonal;
}

static void compute_blocks(const void *level, int32_t index, double *blocks) {
  const quad_level *self = level;
  const element_shape cell = element_in_level(mesh_of(self->a->space), self->mesh, index);
  double c[MOST_COEFFICIENTS];
  coefficients_of(&self->a->form, self->a->space, index << 2 * self->halvings, c);
  self->a->form.law->element_matrix(&cell, c, NULL, blocks);
}

element_matrices quad_matrices(const quad_level *self) {
  return (element_matrices){
      self->mesh->elements, 2, compute_blocks, self, self->mass_diagonal[DOUBLE].data,
      &self->constraints};
}

static void add_magnitudes(const void *source, void *target, int32_t first, int32_t end) {
  const quad_job *job = source;
  for (int32_t index = first; index < end; index++) {
    const int32_t *node = nodes_of(&job->level->mesh->elements, index);
    double blocks[64];
    compute_blocks(job->level, index, blocks);
    for (int k = 0; k < 64; k++)
      ((double *)target)[2 * (int64_t)node[k / 16] + k / 2 % 2] +=
          fabs(blocks[k] * ((const double *)job->u)[2 * (int64_t)node[k / 4 % 4] + k % 2]);
  }
}

static void apply_magnitudes(context *ctx, const void *level, vector u, vector force) {
  const quad_level *self = level;
  vector_zero(ctx, force);
  for_each_coloured(ctx, &self->chunks, add_magnitudes, &(quad_job){self, u.data}, force.data);
  clear_constrained(ctx, &self->constraints, force);
}

linear_map quad_magnitudes(const quad_level *self) { return (linear_map){apply_magnitudes, self}; }
