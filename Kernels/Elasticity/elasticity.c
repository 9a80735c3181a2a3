#include "Core/memory.h"
#include "Elasticity/Meshes/mesh_model.h"
#include "Elasticity/Voxels/voxel_model.h"
#include "Elasticity/body_loads.h"
#include "Elasticity/checks.h"
#include "Elasticity/defaults.h"
#include "Elasticity/materials.h"
#include "Elasticity/problem.h"
#include "Elasticity/spread.h"
#include "Elasticity/stress.h"

#define RESULT_ARRAYS(result)                                                                      \
  FIELD_ARRAYS((result)->fields), FIELD_ARRAYS((result)->elements.at_nodes),                       \
      FIELD_ARRAYS((result)->elements.at_elements), (result)->solid, (result)->moved_points,       \
      (result)->elements.points, (result)->elements.connectivity, (result)->elements.condition_id, \
      (result)->elements.offsets, (result)->elements.types, (result)->reactions,                   \
      (result)->subdivision.triangle_points, (result)->subdivision.source_cell,                    \
      (result)->subdivision.midpoint_ends
#define HISTORY_ARRAYS(convergence) (convergence).check_iterations, (convergence).check_residuals

/* It lies in one of its own blocks. */
struct arete_motion_cache {
  problem problem;
  struct memory_block *blocks;
};

arete_elasticity_options arete_elasticity_defaults(void) {
  return (arete_elasticity_options){.solver = solver_defaults(1e-6),
                                    .youngs_modulus = 1,
                                    .poisson_ratio = 0.3,
                                    .density = 1,
                                    .threshold = ARETE_AUTOMATIC,
                                    .resolution = 64,
                                    .displacement_scale = 1,
                                    .power_law = {1, 1, 0},
                                    .load_steps = 1,
                                    .time_step = 0.01};
}

void arete_elasticity_result_free(arete_elasticity_result *result) {
  FREE_ALL(RESULT_ARRAYS(result), HISTORY_ARRAYS(result->convergence));
  *result = (arete_elasticity_result){0};
}

void arete_motion_cache_free(arete_motion_cache **cache) {
  if (!*cache)
    return;
  context ctx;
  arete_status status;
  context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_SERIAL}, &status);
  attach_blocks(&ctx, (*cache)->blocks);
  release_solver(&ctx, &(*cache)->problem.solver);
  context_end(&ctx);
  *cache = NULL;
}

/* All ranks must take the same steps, so either all use their cards or none. */
static bool choose_device(context *ctx, const solid_model *model, bool many_solves) {
  const double unknowns = (double)total_size(model->halo, unknown_count(model)) / rank_count(ctx);
  const char *backend = ctx->status->backend;
  if (on_every_rank(ctx, use_device(ctx, ELASTICITY_FEATURE, (many_solves ? 2e-5 : 1e-6) * unknowns,
                                    100 * unknowns)))
    return true;
  ctx->device = NULL;
  ctx->status->backend = backend;
  return false;
}

static bool set_up(context *ctx, const arete_solid *solid, const arete_elasticity_options *given,
                   problem *self) {
  const arete_elasticity_options *options = &self->options;
  self->options = *given;
  self->solver.options = &self->options;
  self->solver.applied = &self->applied;
  begin_stage(ctx, 0, 0.1);
  if (!(solid = resolve_defaults(ctx, solid, &self->options)))
    return false;
  if (ctx->ranks && !(self->spread = spread_over_ranks(ctx, solid, options)))
    return false;
  solid = self->spread ? &self->spread->solid : solid;
  solid_model *model = self->model =
      (solid->mesh ? build_mesh_model : build_voxel_model)(ctx, solid, options);
  if (!model)
    return false;
  if (model->stretched_patches && options->method == ARETE_AUTOMATIC_METHOD &&
      options->smoother == ARETE_SMOOTHER_AUTOMATIC && options->analysis == ARETE_STATIC) {
    self->options.method = ARETE_BLOCK_MULTIGRID_BICGSTAB;
    self->options.smoother = ARETE_SMOOTHER_ADI_TRIGS;
  }
  model->corotational = options->model == ARETE_COROTATIONAL;
  self->solver.on_device =
      choose_device(ctx, model, model->corotational || options->analysis == ARETE_DYNAMIC);
  return apply_conditions(ctx, solid, options->analysis == ARETE_STATIC, model, &self->applied) &&
         assign_materials(ctx, solid, options, model) && model->methods->finish(ctx, model) &&
         apply_body_forces(ctx, solid, options, model, &self->applied);
}

static bool sum_reactions(context *ctx, const arete_solid *solid, const problem *self,
                          const outcome *found, arete_elasticity_result *result) {
  const applied_conditions *applied = &self->applied;
  double *reactions = result->reactions =
      NEW_ZEROED(ctx, double, 3 * (int64_t)solid->condition_count);
  if (!reactions)
    return false;
  for (int64_t i = 0; i < applied->held_count; i++) {
    const int64_t unknown = applied->held[i], support = applied->holder[unknown];
    if (support >= 0 && owns_unknown(self->model->halo, unknown))
      reactions[3 * support + unknown % self->model->width] += found->held_forces[i];
  }
  if (!reduce_over_ranks(ctx, reactions, 3 * (int64_t)solid->condition_count, ARETE_SUM))
    return false;
  for (int64_t index = 0; index < solid->condition_count; index++) {
    const vec3 force = is_support(&solid->conditions[index])
                           ? from_doubles(reactions + 3 * index)
                           : scale3(found->load_share, applied->total[index]);
    to_doubles(reactions + 3 * index, to_world_axes(self->model, force));
  }
  return true;
}

static bool is_empty(const arete_solid *solid) {
  if (solid->image)
    return sample_count(&solid->image->grid) == 0;
  return (solid->mesh ? solid->mesh->points : solid->surface->points).count == 0;
}

static bool is_load(const arete_condition *condition) {
  if (condition->type == ARETE_FIXED)
    return false;
  return condition->value_array.data ||
         (condition->type == ARETE_PRESSURE ? condition->pressure != 0
                                            : length3(from_doubles(condition->vector)) > 0);
}

static bool has_loads(const arete_solid *solid, const arete_elasticity_options *options) {
  bool loaded = solid->body_forces.data || length3(from_doubles(options->gravity)) > 0;
  for (int index = 0; index < solid->condition_count; index++)
    loaded |= is_load(&solid->conditions[index]);
  return loaded;
}

static bool recover(context *ctx, const arete_solid *solid, const arete_elasticity_options *options,
                    const problem *self, const double *displacement,
                    arete_elasticity_result *result) {
  const bool moved = self->spread && !solid->surface;
  return self->model->methods->recover(ctx, self->model, moved ? &self->spread->solid : solid,
                                       options, &self->applied, displacement, result) &&
         (!moved || return_fields(ctx, self->spread, solid, options->displacement_scale, result));
}

static bool deform(context *ctx, const arete_solid *given, const arete_elasticity_options *options,
                   arete_motion_cache **cache, arete_elasticity_result *result) {
  const arete_solid *solid = complete_solid(ctx, given);
  if (!solid || !check_elasticity_input(ctx, solid, options))
    return false;
  if (on_every_rank(ctx, is_empty(solid)))
    return result->convergence.converged = true;
  if (!*cache && !((*cache = NEW_ZEROED(ctx, arete_motion_cache, 1)) &&
                   set_up(ctx, solid, options, &(*cache)->problem)))
    return false;
  problem *self = &(*cache)->problem;
  if (self->solver.on_device && !resume_device(ctx))
    return false;
  if (!has_loads(solid, options))
    warn(ctx,
         "Nothing loads the solid, so it does not deform. Add a load, a displacement or Gravity "
         "that is not 0. Conditions belong after filters that merge parts, which keep only the "
         "first part's.");
  outcome found = {0};
  const bool moves = options->analysis == ARETE_DYNAMIC;
  if (!(moves ? follow_motion(ctx, self, options->frame, &found)
              : solve_statics(ctx, self, &found)))
    return false;
  HAND_OVER(ctx, HISTORY_ARRAYS(found.convergence));
  result->convergence = found.convergence;
  /* What the recovery allocates ends with this call. */
  if (moves && options->cache)
    (*cache)->blocks = detach_blocks(ctx);
  result->threshold = self->options.threshold;
  result->strain_energy = found.strain_energy;
  result->kinetic_energy = found.kinetic_energy;
  result->degrees_of_freedom = total_size(self->model->halo, found.displacement.size);
  result->removed_elements = self->applied.removed_elements;
  begin_stage(ctx, 0.9, 1);
  return sum_reactions(ctx, solid, self, &found, result) &&
         recover(ctx, solid, options, self, found.displacement.data, result);
}

/* `used` receives the method that Automatic chose. */
static arete_code run_once(const arete_solid *solid, const arete_elasticity_options *options,
                           arete_elasticity_result *result, arete_status *status,
                           arete_elasticity_method *used) {
  context ctx;
  *result = (arete_elasticity_result){0};
  context_begin(&ctx, &options->execution, status);
  join_ranks(&ctx);
  const bool resumes = options->cache && *options->cache && options->analysis == ARETE_DYNAMIC;
  if (!(ctx.ranks ? on_every_rank(&ctx, resumes) : resumes) && options->cache && *options->cache) {
    arete_motion_cache_free(options->cache);
    measure_memory(&ctx);
  }
  arete_motion_cache *cache = options->cache ? *options->cache : NULL;
  if (cache) {
    attach_blocks(&ctx, cache->blocks);
    cache->blocks = NULL;
  }
  do {
    if (!failed(&ctx) && deform(&ctx, solid, options, &cache, result) && conclude(&ctx)) {
      HAND_OVER(&ctx, RESULT_ARRAYS(result));
    } else {
      FREE_ALL(HISTORY_ARRAYS(result->convergence));
      *result = (arete_elasticity_result){0};
    }
    *used = cache && cache->problem.model ? cache->problem.options.method : options->method;
    if (cache && !cache->blocks) {
      release_solver(&ctx, &cache->problem.solver);
      cache = NULL;
    }
  } while (start_again_on_cpu(&ctx));
  if (options->cache)
    *options->cache = cache;
  return context_end(&ctx);
}

arete_code arete_deform(const arete_solid *solid, const arete_elasticity_options *options,
                        arete_elasticity_result *result, arete_status *status) {
  arete_elasticity_method used;
  const arete_code code = run_once(solid, options, result, status, &used);
  if (code != ARETE_OK || result->convergence.converged || used == options->method)
    return code;
  /* BiCGStab can fail on a very slender part, where CG is only slow. */
  arete_elasticity_options surer = *options;
  surer.method = ARETE_MULTIGRID_CG;
  arete_elasticity_result_free(result);
  return run_once(solid, &surer, result, status, &used);
}
