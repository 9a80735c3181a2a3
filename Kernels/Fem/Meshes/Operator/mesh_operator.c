#define WIDE_DOUBLE
#include "Fem/Meshes/Operator/mesh_operator.h"
#include "Fem/corotation.h"
#include "Linear/Matrices/shared_blocks.h"

static bool prepare(context *ctx, fem_operator *base) {
  mesh_operator *self = (mesh_operator *)base;
  if (!base->corotational)
    return true;
  self->rotations = NEW(ctx, rotation, base->space->elements.count);
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < (self->rotations ? base->space->elements.count : 0); index++)
    self->rotations[index] = (rotation){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  base->ages = base->states_on_device = base->use.on_device && !base->use.assembled &&
                                        !ctx->ranks && !base->constraints->slanted.first;
  return self->rotations && (!base->ages || prepare_device_mesh(ctx, self));
}

static void multiply(context *ctx, const fem_operator *base, vector u, vector force) {
  const mesh_operator *self = (const mesh_operator *)base;
  vector_zero(ctx, force);
  if (u.device)
    multiply_device_mesh(ctx, self, u, force);
  else
    for_each_coloured(ctx, &mesh_of(base->space)->chunks, base->form.law->add_forces,
                      &(force_job){self, {.now = u}}, force.data);
}

static void corotate(context *ctx, fem_operator *base, const force_blend *blend, vector force) {
  mesh_operator *self = (mesh_operator *)base;
  self->levels.displacement = blend->now.data;
  vector_zero(ctx, force);
  if (force.device)
    corotate_device_mesh(ctx, self, blend, force);
  else
    for_each_coloured(ctx, &mesh_of(base->space)->chunks, base->form.law->add_corotated_forces,
                      &(force_job){self, *blend}, force.data);
}

static void compute_blocks(const void *source, int32_t index, double *blocks) {
  const mesh_operator *self = source;
  double c[MOST_COEFFICIENTS];
  const element_shape cell = element_of(&self->base, index, c);
  self->base.form.law->element_matrix(&cell, c, self->rotations ? &self->rotations[index] : NULL,
                                      blocks);
}

static element_matrices matrices(const fem_operator *base) {
  return (element_matrices){
      base->space->elements, base->space->components, compute_blocks, base, NULL, NULL};
}

static void compute_compressible_blocks(const void *source, int32_t index, double *blocks) {
  const mesh_operator *self = source;
  double c[MOST_COEFFICIENTS];
  element_shape cell = element_of(&self->base, index, c);
  cell.excess = 0;
  take_out_excess(&self->base.form, multigrid_poisson_limit, c);
  self->base.form.law->element_matrix(&cell, c, self->rotations ? &self->rotations[index] : NULL,
                                      blocks);
}

static block_csr *matrix_for_multigrid(context *ctx, mesh_operator *self) {
  fem_operator *a = &self->base;
  if (!mesh_of(a->space)->upgrade || !has_excess(ctx, &a->form, a->space, nearly_incompressible))
    return &a->assembled.matrix;
  const element_matrices source = {a->space->elements,          a->space->components,
                                   compute_compressible_blocks, self,
                                   a->mass_diagonal.data,       a->constraints};
  return assemble_elements(ctx, &source, &self->compressible) &&
                 move_diagonal_to_owners(ctx, a->space->halo, &self->compressible.matrix)
             ? &self->compressible.matrix
             : NULL;
}

static bool describe_level(context *ctx, void *source, const multigrid_options *options, int depth,
                           multigrid_level *level) {
  mesh_operator *self = source;
  if (depth == 0)
    begin_galerkin_levels(ctx, &self->base, mesh_of(self->base.space)->level_count - 1,
                          matrix_for_multigrid(ctx, self), &self->levels);
  return self->levels.matrix && describe_galerkin_level(ctx, &self->levels, options, depth, level);
}

const operator_methods mesh_operator_methods = {sizeof(mesh_operator),
                                                prepare,
                                                multiply,
                                                corotate,
                                                matrices,
                                                describe_level,
                                                NULL,
                                                .fetch = fetch_device_mesh,
                                                .follow = follow_device_mesh};
