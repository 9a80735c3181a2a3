#define WIDE_DOUBLE
#include "Fem/Meshes/Operator/mesh_operator.h"
#include "Fem/corotation.h"
#include "Fem/device_kernels.h"

typedef struct device_mesh {
  device_cells cells;
  linear_map as_built;
  vector rotated_back, solved;
  vector rotated_by, fetched; /* the displacement, there and on the host */
} device_mesh;

static device_block *upload_identities(context *ctx, int64_t count) {
  double *entries = NEW(ctx, double, 9 * count);
  for (int64_t i = 0; entries && i < 9 * count; i++)
    entries[i] = i / count % 4 == 0;
  device_block *block = UPLOADED(ctx, entries, 9 * count);
  release(ctx, entries);
  return block;
}

static void upload_cells(context *ctx, const fem_operator *a, device_cells *self) {
  const mesh_space *mesh = mesh_of(a->space);
  const connectivity *elements = &a->space->elements;
  const int64_t count = elements->count, numbers = a->form.law->coefficient_count;
  double *all = NEW(ctx, double, (numbers + 1) * count), c[MOST_COEFFICIENTS];
  for (int32_t index = 0; all && index < count; index++) {
    all[numbers * count + index] = element_of(a, index, c).excess;
    for (int k = 0; k < numbers; k++)
      all[k * count + index] = c[k];
  }
  *self =
      (device_cells){.unit = a->space->unit,
                     .types = UPLOADED(ctx, mesh->types, KIND_COUNT),
                     .kind = UPLOADED(ctx, finest_level(mesh)->kind, count),
                     .position = UPLOADED(ctx, finest_level(mesh)->position, elements->node_count),
                     .coefficients = UPLOADED(ctx, all, (numbers + 1) * count),
                     .rotations = upload_identities(ctx, count),
                     .node_rotations = upload_identities(ctx, elements->node_count)};
  self->base_rotations = device_allocate(ctx, 9 * (int64_t)elements->node_count, sizeof(double));
  release(ctx, all);
  upload_elements(ctx, elements, a->space->components, a->constraints->axes, &self->elements);
  self->elements.mass_diagonal[DOUBLE] = copy_on_device(ctx, a->mass_diagonal);
  prepare_forces(ctx, &self->elements, DOUBLE);
}

static void multiply(context *ctx, const device_cells *cells, bool constrained, vector u,
                     vector force) {
  ctx->device->elements[DOUBLE]->cell_forces(ctx, cells, u);
  ctx->device->elements[DOUBLE]->sum_forces(ctx, &cells->elements, constrained ? &u : NULL, force);
}

static void apply_matrix(context *ctx, const void *cells, vector u, vector force) {
  multiply(ctx, cells, true, u, force);
}

void fetch_device_mesh(context *ctx, fem_operator *base) {
  mesh_operator *self = (mesh_operator *)base;
  const int64_t count = base->space->elements.count;
  double *entries = NEW(ctx, double, 9 * count);
  download(ctx, self->copy->cells.rotations, 0, 9 * count * (int64_t)sizeof *entries, entries);
  for (int64_t i = 0; entries && i < 9 * count; i++)
    self->rotations[i % count].at[i / count / 3][i / count % 3] = entries[i];
  release(ctx, entries);
  transfer_vector(ctx, self->copy->rotated_by, self->copy->fetched);
  self->levels.displacement = self->copy->fetched.data;
}

bool prepare_device_mesh(context *ctx, mesh_operator *self) {
  device_mesh *copy = self->copy = NEW_ZEROED(ctx, device_mesh, 1);
  const int64_t size = unknown_count(self->base.space);
  if (!copy)
    return false;
  upload_cells(ctx, &self->base, &copy->cells);
  self->base.matrix = (linear_map){apply_matrix, &copy->cells};
  copy->fetched = new_vector(ctx, size, DOUBLE);
  copy->rotated_back = new_vector_on(ctx, true, size, self->base.use.inner);
  copy->solved = new_vector_on(ctx, true, size, self->base.use.inner);
  return !failed(ctx);
}

static void apply_rotated(context *ctx, const void *mesh, vector r, vector z) {
  const device_mesh *self = mesh;
  const element_kernels *kernels = ctx->device->elements[r.precision];
  kernels->rotate_at_nodes(ctx, &self->cells, true, r, self->rotated_back);
  apply_map(ctx, self->as_built, self->rotated_back, self->solved);
  kernels->rotate_at_nodes(ctx, &self->cells, false, self->solved, z);
}

linear_map follow_device_mesh(context *ctx, fem_operator *base, linear_map preconditioner) {
  device_mesh *self = ((mesh_operator *)base)->copy;
  const int64_t entries = 9 * (int64_t)base->space->elements.node_count;
  self->as_built = preconditioner;
  vector_copy(ctx, (vector){NULL, entries, DOUBLE, self->cells.node_rotations},
              (vector){NULL, entries, DOUBLE, self->cells.base_rotations});
  return (linear_map){apply_rotated, self};
}

void multiply_device_mesh(context *ctx, const mesh_operator *self, vector u, vector force) {
  multiply(ctx, &self->copy->cells, false, u, force);
}

void corotate_device_mesh(context *ctx, const mesh_operator *self, const force_blend *blend,
                          vector force) {
  const element_kernels *kernels = ctx->device->elements[DOUBLE];
  self->copy->rotated_by = blend->now;
  kernels->corotated_cell_forces(ctx, &self->copy->cells, blend->now, blend->before,
                                 blend->old_strain, blend->old_rotation, blend->energies);
  kernels->sum_forces(ctx, &self->copy->cells.elements, NULL, force);
}
