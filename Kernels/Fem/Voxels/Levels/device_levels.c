/* Has the device set up a coarse level, and fetches the few that the host needs. */
#include "Fem/Voxels/Levels/coarsen.h"
#include "Linear/Vectors/placement.h"

/* The coarse mass is lumped, like the fine one. */
static void restrict_mass(context *ctx, const voxel_level *coarse, precision kind) {
  vector *mass = coarse->copy->elements.mass_diagonal;
  const int64_t size = 3 * (int64_t)coarse->node_count;
  mass[DOUBLE] = new_vector_on(ctx, true, size, DOUBLE);
  device_restriction(ctx, coarse, coarse->finer->copy->elements.mass_diagonal[DOUBLE],
                     mass[DOUBLE]);
  if (kind == SINGLE)
    vector_narrow(ctx, 1, mass[DOUBLE], mass[SINGLE] = new_vector_on(ctx, true, size, SINGLE));
}

bool coarsen_on_device(context *ctx, const voxel_level *fine, precision kind, voxel_level *coarse) {
  coarsening step;
  choose_axes(fine, coarse, &step);
  device_voxels *copy = coarse->copy = new_copy(ctx, coarse), *below = fine->copy;
  galerkin_tables *tables = NEW(ctx, galerkin_tables, 1);
  if (failed(ctx))
    return false;
  const device_coarsening job = {
      below, copy, {step.halved[0], step.halved[1], step.halved[2]}, fine->terms, coarse->own};
  ctx->device->voxels->coarsen_elements(ctx, &job);
  coarse->element_count = (int32_t)copy->elements.count;
  coarse->node_count = (int32_t)copy->elements.node_count;
  find_slots(ctx, &copy->elements);
  tabulate_galerkin(fine, &step, tables);
  device_block *uploaded_tables = UPLOADED(ctx, tables, 1);
  ctx->device->voxels->coarsen_operator(ctx, &job, uploaded_tables);
  RELEASE(ctx, tables, uploaded_tables, below->exact_weights[0], below->exact_weights[1],
          below->exact_matrices);
  below->exact_weights[0] = below->exact_weights[1] = below->exact_matrices = NULL;
  const bool has_mass = has_entries(below->elements.mass_diagonal[DOUBLE]);
  prepare_forces(ctx, &copy->elements, has_mass ? DOUBLE : kind);
  if (has_mass)
    restrict_mass(ctx, coarse, kind);
  if (below->rotations) {
    copy->rotations = device_filled(ctx, 9 * padded_count(coarse->element_count), sizeof(float), 0);
    device_rotate_with_children(ctx, coarse);
  }
  return !failed(ctx);
}

bool fetch_elements(context *ctx, voxel_level *level) {
  const int64_t count = level->element_count;
  int32_t *node = downloaded(ctx, level->copy->elements.node, 8 * count, sizeof *node);
  if (!allocate_elements(ctx, level))
    return false;
  download(ctx, level->copy->cell, 0, count * (int64_t)sizeof *level->cell, level->cell);
  FOR_EACH_ITEM (ctx, 8 * count, slot)
    level->node[slot / 8][slot % 8] = node[slot % 8 * count + slot / 8];
  release(ctx, node);
  return !failed(ctx);
}

bool fetch_operator(context *ctx, voxel_level *level, exact_operator *exact) {
  const device_voxels *copy = level->copy;
  const int64_t count = level->element_count;
  level->matrix_index = downloaded(ctx, copy->matrix_index, count, sizeof *level->matrix_index);
  *exact = (exact_operator){
      .matrices = downloaded(ctx, copy->exact_matrices, copy->matrix_count, sizeof(hex_matrix))};
  if (!allocate_operator(ctx, (int32_t)copy->matrix_count, level, exact))
    return false;
  for (int term = 0; term < level->terms; term++)
    download(ctx, copy->exact_weights[term], 0, count * (int64_t)sizeof **exact->weights,
             exact->weights[term]);
  for (int kind = SINGLE; kind <= DOUBLE; kind++) {
    const vector mass = copy->elements.mass_diagonal[kind];
    if (has_entries(mass))
      transfer_vector(ctx, mass,
                      level->mass_diagonal[kind] = new_vector(ctx, mass.size, mass.precision));
  }
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < (int32_t)count; element++)
    narrow_element(exact, element, level);
  find_uniform(ctx, exact, level);
  return (!copy->rotations || allocate_rotations(ctx, level)) && divide_into_chunks(ctx, level);
}
