#include "Elasticity/Meshes/device_mesh.h"
#include "Core/memory.h"
#include "Elasticity/device_elements.h"
#include "Linear/placement.h"

typedef struct device_mesh {
  device_cells cells;
  linear_map as_built;
  vector turned_back, solved;
  vector turned_by, fetched; /* the displacement, there and on the host */
} device_mesh;

static device_block *upload_identities(context *ctx, int64_t count) {
  double *entries = NEW(ctx, double, 9 * count);
  for (int64_t i = 0; entries && i < 9 * count; i++)
    entries[i] = i / count % 4 == 0;
  device_block *block = UPLOADED(ctx, entries, 9 * count);
  release(ctx, entries);
  return block;
}

static void upload_cells(context *ctx, const mesh_model *model, const solver *owner,
                         device_cells *self) {
  const connectivity *elements = &model->base.elements;
  const int64_t count = elements->count;
  double *lame = NEW(ctx, double, 2 * count);
  for (int32_t index = 0; lame && index < count; index++) {
    const material solid = lame_constants(&model->base, index);
    lame[index] = solid.lambda;
    lame[count + index] = solid.mu;
  }
  *self =
      (device_cells){.unit = model->base.unit,
                     .types = UPLOADED(ctx, model->types, KIND_COUNT),
                     .kind = UPLOADED(ctx, finest_level(model)->kind, count),
                     .position = UPLOADED(ctx, finest_level(model)->position, elements->node_count),
                     .lame = UPLOADED(ctx, lame, 2 * count),
                     .rotations = upload_identities(ctx, count),
                     .node_rotations = upload_identities(ctx, elements->node_count)};
  self->base_rotations = device_allocate(ctx, 9 * (int64_t)elements->node_count, sizeof(double));
  release(ctx, lame);
  upload_elements(ctx, elements, model->base.width, owner->applied->held_axes, &self->elements);
  prepare_forces(ctx, &self->elements, owner->shift, DOUBLE);
}

static void multiply(context *ctx, const device_cells *cells, bool held, vector u, vector force) {
  ctx->device->elements[DOUBLE]->cell_forces(ctx, cells, u);
  ctx->device->elements[DOUBLE]->sum_forces(ctx, &cells->elements, held ? &u : NULL, force);
}

static void apply_matrix(context *ctx, const void *cells, vector u, vector force) {
  multiply(ctx, cells, true, u, force);
}

static void fetch_state(context *ctx, solid_model *base) {
  mesh_model *model = (mesh_model *)base;
  const int64_t count = base->elements.count;
  double *entries = NEW(ctx, double, 9 * count);
  download(ctx, model->copy->cells.rotations, 0, 9 * count * (int64_t)sizeof *entries, entries);
  for (int64_t i = 0; entries && i < 9 * count; i++)
    model->rotations[i % count][i / count / 3][i / count % 3] = entries[i];
  release(ctx, entries);
  transfer_vector(ctx, model->copy->turned_by, model->copy->fetched);
  model->turned_by = model->copy->fetched.data;
}

bool offer_device_operator(context *ctx, mesh_model *model, solver *owner) {
  if (!(model->copy = NEW_ZEROED(ctx, device_mesh, 1)) ||
      !assemble_system(ctx, &model->base, owner))
    return false;
  upload_cells(ctx, model, owner, &model->copy->cells);
  owner->system.matrix = (linear_map){apply_matrix, &model->copy->cells};
  owner->system.magnitudes = block_csr_magnitudes(&owner->assembled.matrix);
  owner->fetch_state = fetch_state;
  model->copy->fetched = new_vector(ctx, unknown_count(&model->base), DOUBLE);
  return !failed(ctx);
}

static void apply_turned(context *ctx, const void *mesh, vector r, vector z) {
  const device_mesh *self = mesh;
  const element_kernels *kernels = ctx->device->elements[r.precision];
  kernels->turn_at_nodes(ctx, &self->cells, true, r, self->turned_back);
  apply_map(ctx, self->as_built, self->turned_back, self->solved);
  kernels->turn_at_nodes(ctx, &self->cells, false, self->solved, z);
}

bool turn_preconditioner(context *ctx, const mesh_model *model, solver *owner) {
  device_mesh *self = model->copy;
  self->as_built = owner->system.preconditioner;
  const int64_t entries = 9 * (int64_t)model->base.elements.node_count;
  vector_copy(ctx, (vector){NULL, entries, DOUBLE, self->cells.node_rotations},
              (vector){NULL, entries, DOUBLE, self->cells.base_rotations});
  RELEASE(ctx, self->turned_back.device, self->solved.device);
  self->turned_back = new_vector_on(ctx, true, unknown_count(&model->base), owner->system.inner);
  self->solved = new_vector_on(ctx, true, unknown_count(&model->base), owner->system.inner);
  owner->system.preconditioner = (linear_map){apply_turned, self};
  return !failed(ctx);
}

void device_mesh_stiffness(context *ctx, const mesh_model *model, vector u, vector force) {
  multiply(ctx, &model->copy->cells, false, u, force);
}

void device_mesh_turned_forces(context *ctx, const mesh_model *model, const force_blend *blend,
                               vector force) {
  const element_kernels *kernels = ctx->device->elements[DOUBLE];
  model->copy->turned_by = blend->now;
  kernels->turned_cell_forces(ctx, &model->copy->cells, blend->now, blend->before,
                              blend->old_strain, blend->old_turn, blend->energies);
  kernels->sum_forces(ctx, &model->copy->cells.elements, NULL, force);
}
