/* Voxels as a solid_model. */
#include "Elasticity/Voxels/device_voxels.h"
#include "Elasticity/Voxels/level_matrices.h"
#include "Elasticity/Voxels/recovery.h"
#include "Elasticity/Voxels/voxel_conditions.h"
#include "Elasticity/Voxels/voxel_multigrid.h"
#include "Elasticity/stress.h"

enum { BYTES_PER_OUTPUT_POINT = 93 };

static const voxel_model *voxels_of(const solid_model *model) { return (const voxel_model *)model; }

static vec3 position(const solid_model *model, int32_t node) {
  return from_grid(voxels_of(model), place_of(voxels_of(model)->node_place[node]));
}

static int64_t source(const solid_model *model, int32_t element) {
  return sample_of(voxels_of(model), element);
}

static int64_t name_source(const solid_model *model, int32_t element) {
  const arete_extent all = extent_of_size(voxels_of(model)->grid.size);
  const int32_t *cell = voxels_of(model)->level.cell[element];
  return place_in(&all, cell[0], cell[1], cell[2]);
}

static void share_volume(const solid_model *model, int32_t element, bool lumped, double *shares) {
  (void)lumped;
  for (int corner = 0; corner < 8; corner++)
    shares[corner] = cell_volume(voxels_of(model)) * fill_of(voxels_of(model), element) / 8;
}

typedef struct run {
  run_function *work;
  const void *source;
} run;

static void run_chunk(const voxel_level *level, const void *job, void *target, int32_t first,
                      int32_t end) {
  (void)level;
  ((const run *)job)->work(((const run *)job)->source, target, first, end);
}

static void for_each_run(context *ctx, const solid_model *model, run_function *work,
                         const void *given, void *target) {
  for_each_chunk(ctx, &voxels_of(model)->level, run_chunk, &(run){work, given}, target);
}

static int32_t *parts(context *ctx, const solid_model *model, int32_t *count) {
  return number_parts(ctx, voxels_of(model), count);
}

static bool keep_parts(context *ctx, const arete_solid *solid, solid_model *model,
                       const int32_t *part, const bool *kept) {
  (void)solid;
  voxel_model *self = (voxel_model *)model;
  for (int32_t element = 0; element < model->elements.count; element++)
    if (!kept[part[element]])
      index_unmark(&self->cells, sample_of(self, element));
  return refresh_ghosts(ctx, self) && number_voxels(ctx, self);
}

/* With one Poisson ratio, both of Lame's constants follow the stiffness. */
static bool set_moduli(context *ctx, const solid_model *model, voxel_level *level) {
  double most[2] = {-1, -1}; /* of the ratio, and of its negative */
  for (int32_t element = 0; element < (model->material_of ? level->element_count : 1); element++)
    for (int k = 0; k < 2; k++)
      most[k] = greater(most[k], (1 - 2 * k) * material_in(model, element)->poisson_ratio);
  reduce_over_ranks(ctx, most, 2, ARETE_MAXIMUM);
  const double ratio = most[0];
  const bool mixed = ratio != -most[1];
  const material common = mixed ? (material){1, 1} : material_of(1, ratio);
  level->lambda = common.lambda;
  level->mu = common.mu;
  level->moduli = 1 + mixed;
  for (int modulus = 0; modulus < 2; modulus++)
    level->factor[modulus] =
        mixed ? NEW_ZEROED(ctx, float, padded_count(level->element_count)) : model->stiffness;
  if (!mixed || failed(ctx))
    return !failed(ctx);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++) {
    const material own =
        material_of(model->stiffness[element], material_in(model, element)->poisson_ratio);
    level->factor[0][element] = (float)own.mu;
    level->factor[1][element] = (float)own.lambda;
  }
  return true;
}

static bool finish(context *ctx, solid_model *model) {
  voxel_model *self = (voxel_model *)model;
  release_boundary(ctx, self);
  if (!set_moduli(ctx, model, &self->level) ||
      (model->corotational && !allocate_rotations(ctx, &self->level)))
    return false;
  self->matrices = tabulate_level(ctx, &self->level, NULL);
  return self->matrices;
}

static void stiffness(context *ctx, const solid_model *model, vector u, vector force) {
  if (u.device) {
    device_stiffness(ctx, &voxels_of(model)->level, false, u, force);
    return;
  }
  vector_zero(ctx, force);
  add_forces(ctx, &voxels_of(model)->level, u, force);
}

static void turned_forces(context *ctx, solid_model *model, const force_blend *blend,
                          vector force) {
  if (force.device) {
    device_turned_forces(ctx, &voxels_of(model)->level, blend, force);
    if (voxels_of(model)->host_needs_rotations)
      fetch_rotations(ctx, &voxels_of(model)->level);
    return;
  }
  vector_zero(ctx, force);
  for_each_chunk(ctx, &voxels_of(model)->level, ISA_CALL(ctx, add_turned_forces), blend,
                 force.data);
}

static element_matrices matrices(const solid_model *model) {
  return matrices_of_level(voxels_of(model)->matrices);
}

static const model_methods methods = {.position = position,
                                      .source = source,
                                      .name_source = name_source,
                                      .share_volume = share_volume,
                                      .for_each_run = for_each_run,
                                      .number_parts = parts,
                                      .keep_parts = keep_parts,
                                      .prepare_selector = prepare_voxel_selector,
                                      .visit_support = visit_voxel_support,
                                      .visit_load = visit_voxel_load,
                                      .finish = finish,
                                      .apply_stiffness = stiffness,
                                      .turned_forces = turned_forces,
                                      .matrices = matrices,
                                      .offer_operator = offer_voxel_operator,
                                      .build_multigrid = build_voxel_multigrid,
                                      .recover = recover_on_voxels};

static bool mark_solid(context *ctx, const arete_solid *solid,
                       const arete_elasticity_options *options, voxel_model *model) {
  if (solid->image)
    return require_memory(ctx, BYTES_PER_OUTPUT_POINT * (double)sample_count(&solid->image->grid),
                          "Crop or shrink the image with Extract Subset.") &&
           model_from_image(ctx, solid->image, options->threshold, model);
  triangle_mesh *surface = NEW(ctx, triangle_mesh, 1);
  return surface && build_triangle_mesh(ctx, solid->surface, surface) &&
         model_from_surface(ctx, surface, options->resolution, model);
}

solid_model *build_voxel_model(context *ctx, const arete_solid *solid,
                               const arete_elasticity_options *options) {
  voxel_model *model = NEW_ZEROED(ctx, voxel_model, 1);
  if (!model || !mark_solid(ctx, solid, options, model) || !number_voxels(ctx, model))
    return NULL;
  model->base.methods = &methods;
  model->base.width = 3;
  model->base.has_device_forces = true;
  const bool empty = on_every_rank(ctx, model->level.element_count == 0);
  if (empty && solid->image)
    record_error(ctx, ARETE_BAD_INPUT,
                 "No sample reaches Threshold (%g), so there is no solid. Lower Threshold.",
                 options->threshold);
  else if (empty)
    record_error(ctx, ARETE_BAD_INPUT,
                 "The surface encloses nothing at this Resolution. Raise Resolution.");
  return keep_going(ctx, 1) && find_needed_boundary(ctx, solid, model) ? &model->base : NULL;
}
