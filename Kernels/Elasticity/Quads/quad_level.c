#include "Elasticity/Quads/quad_level.h"
#include "Core/memory.h"
#include "Elasticity/Meshes/element.h"
#include "Elasticity/Quads/quadrilateral.h"
#include "Elasticity/conditions.h"
#include "Elasticity/device_elements.h"
#include "Linear/placement.h"

bool describe_quad_levels(context *ctx, mesh_model *model) {
  model->quads = NEW(ctx, quad_level, model->level_count);
  for (int index = 0; !failed(ctx) && index < model->level_count; index++) {
    quad_level *self = &model->quads[index];
    *self = (quad_level){.model = model,
                         .mesh = &model->levels[index],
                         .halvings = model->level_count - 1 - index,
                         .chunks = model->chunks};
    if (self->halvings > 0)
      colour_chunks(ctx, &self->mesh->elements, &self->chunks);
  }
  return !failed(ctx);
}

bool store_quad_numbers(context *ctx, quad_level *self, precision kind) {
  const int64_t count = QUAD_NUMBERS * padded_count(self->mesh->elements.count);
  self->numbers[kind] = (vector){allocate(ctx, count, bytes_of(kind)), count, kind, NULL};
  if (self->numbers[kind].data)
    for_each_coloured(ctx, &self->chunks, PRECISION_CALL(ctx, kind, find_quad_numbers), self,
                      self->numbers[kind].data);
  return self->numbers[kind].data;
}

void add_quad_level_forces(context *ctx, const quad_level *self, vector u, vector force) {
  for_each_coloured(ctx, &self->chunks, PRECISION_CALL(ctx, u.precision, add_quad_forces),
                    &(quad_job){self, u.data}, force.data);
}

static const device_elements *copy_of(context *ctx, const quad_level *level, precision kind) {
  quad_level *self = (quad_level *)level;
  if (!self->copy.node)
    upload_elements(ctx, &self->mesh->elements, 2, self->held_axes, &self->copy);
  if (!self->device_numbers[kind] &&
      (self->numbers[kind].data || store_quad_numbers(ctx, self, kind)))
    self->device_numbers[kind] = copy_on_device(ctx, self->numbers[kind]).device;
  prepare_forces(ctx, &self->copy, self->shift[kind], kind);
  return &self->copy;
}

void clear_quad_held(context *ctx, const quad_level *self, vector v) {
  if (v.device)
    ctx->device->elements[v.precision]->clear_held(ctx, copy_of(ctx, self, v.precision), v);
  else
    clear_held(self->held, self->held_count, v);
}

static void apply_held(context *ctx, const void *level, vector u, vector force) {
  const quad_level *self = level;
  if (u.device) {
    const device_elements *copy = copy_of(ctx, self, u.precision);
    ctx->device->elements[u.precision]->quad_forces(ctx, copy, self->device_numbers[u.precision],
                                                    u);
    ctx->device->elements[u.precision]->sum_forces(ctx, copy, &u, force);
    return;
  }
  apply_shift(ctx, self->shift[u.precision], u, force);
  add_quad_level_forces(ctx, self, u, force);
  clear_held(self->held, self->held_count, force);
}

linear_map quad_stiffness(const quad_level *self) { return (linear_map){apply_held, self}; }

vector quad_diagonal(context *ctx, const quad_level *self, precision kind) {
  const vector diagonal = new_vector(ctx, unknowns_of(self), kind);
  if (diagonal.data)
    for_each_coloured(ctx, &self->chunks, PRECISION_CALL(ctx, kind, add_quad_diagonals), self,
                      diagonal.data);
  return diagonal;
}

static void compute_blocks(const void *level, int32_t index, double *blocks) {
  const quad_level *self = level;
  const element_shape cell = element_in_level(self->model, self->mesh, index);
  element_stiffness(&cell, quad_material(self, index), NULL, blocks);
}

element_matrices quad_matrices(const quad_level *self) {
  return (element_matrices){self->mesh->elements, 2, compute_blocks, self, self->shift[DOUBLE].data,
                            self->held_axes};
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
  clear_held(self->held, self->held_count, force);
}

linear_map quad_magnitudes(const quad_level *self) { return (linear_map){apply_magnitudes, self}; }
