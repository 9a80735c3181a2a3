#include "Elasticity/free_motions.h"
#include "Elasticity/moduli.h"
#include "Elasticity/recovery.h"
#include "Elasticity/regions.h"
#include "Elasticity/stress.h"
#include "Elasticity/voxel_multigrid.h"
#include "Linear/krylov.h"

#define RESULT_ARRAYS(result)                                                                      \
  FIELD_ARRAYS((result)->fields), FIELD_ARRAYS((result)->elements.at_nodes),                       \
      FIELD_ARRAYS((result)->elements.at_elements), (result)->solid, (result)->moved_points,       \
      (result)->elements.points, (result)->elements.connectivity, (result)->elements.condition_id, \
      (result)->reactions, (result)->convergence.check_iterations,                                 \
      (result)->convergence.check_residuals

enum { BYTES_PER_OUTPUT_POINT = 93 };

arete_elasticity_options arete_elasticity_defaults(void) {
  return (arete_elasticity_options){.solver = solver_defaults(1e-6),
                                    .youngs_modulus = 1,
                                    .poisson_ratio = 0.3,
                                    .density = 1,
                                    .threshold = 0.5,
                                    .resolution = 64,
                                    .displacement_scale = 1,
                                    .power_law = {1, 1, 0}};
}

void arete_elasticity_result_free(arete_elasticity_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_elasticity_result){0};
}

static bool check_input(context *ctx, const arete_solid *solid,
                        const arete_elasticity_options *options) {
  if (!solid->image == !solid->surface)
    return refuse(ctx, "The solid must be either an image or a surface. Set exactly one of them.");
  if (solid->body_forces.data && (!solid->image || solid->body_forces.stride < 3))
    return refuse(
        ctx,
        "BodyForceArray must be a vector on the samples of an image. For a surface, use Gravity.");
  if (!check_moduli(ctx, solid, options) ||
      (solid->body_forces.data && !check_values(ctx, &solid->body_forces)))
    return false;
  if (!(options->poisson_ratio > -1 && options->poisson_ratio < 0.5))
    return refuse(ctx, "PoissonRatio is %g. Use a number above -1 and below 0.5.",
                  options->poisson_ratio);
  if (!check_nonnegative(ctx, "Density", options->density, "number"))
    return false;
  if (!finite3(from_doubles(options->gravity)))
    return refuse(ctx, "Gravity is NaN or infinite. Use finite numbers.");
  if (!isfinite(options->displacement_scale))
    return refuse(ctx, "DisplacementScale is %g. Use a finite number.",
                  options->displacement_scale);
  if (solid->condition_count < 0 || solid->condition_count > MOST_CONDITIONS)
    return refuse(ctx, "There are %d conditions. Use at most %d.", solid->condition_count,
                  MOST_CONDITIONS);
  for (int index = 0; index < solid->condition_count; index++)
    if (!check_condition(ctx, &solid->conditions[index]))
      return false;
  return check_solver_options(ctx, &options->solver) &&
         (!solid->image || check_image(ctx, solid->image));
}

static bool build_model(context *ctx, const arete_solid *solid,
                        const arete_elasticity_options *options, triangle_mesh *surface,
                        voxel_model *model) {
  const material unit_material = material_of(1, options->poisson_ratio);
  *model = (voxel_model){.level = {.lambda = unit_material.lambda, .mu = unit_material.mu}};
  const bool marked =
      solid->image
          ? require_memory(ctx, BYTES_PER_OUTPUT_POINT * (double)sample_count(&solid->image->grid),
                           "Crop or shrink the image with Extract Subset.") &&
                model_from_image(ctx, solid->image, options->threshold, model)
          : build_triangle_mesh(ctx, solid->surface, surface) &&
                model_from_surface(ctx, surface, options->resolution, model);
  if (!marked || !mesh_model(ctx, model))
    return false;
  if (model->level.element_count > 0)
    return keep_going(ctx, 1);
  return solid->image
             ? refuse(ctx,
                      "No sample reaches Threshold (%g), so there is no solid. Lower Threshold.",
                      options->threshold)
             : refuse(ctx, "The surface encloses nothing at this Resolution. Raise Resolution.");
}

static void set_held(const voxel_level *level, const applied_conditions *applied,
                     double *displacement) {
  for (int64_t i = 0; i < level->held_count; i++)
    displacement[level->held[i]] =
        applied->holder[level->held[i]] < 0 ? 0 : applied->prescribed[level->held[i]];
}

/* The level's stiffness is that of a unit modulus and spacing; force_unit restores both. */
static bool solve(context *ctx, const voxel_level *level, const applied_conditions *applied,
                  double force_unit, const arete_solver_options *options, vector u, vector b,
                  arete_convergence *report) {
  voxel_multigrid *hierarchy = NEW(ctx, voxel_multigrid, 1);
  begin_stage(ctx, 0.1, 0.25);
  if (!hierarchy || !build_voxel_multigrid(ctx, level, applied->held_axes, hierarchy))
    return false;
  set_held(level, applied, u.data);
  apply_stiffness(ctx, level, u, b);
  vector_combine(ctx, 1 / force_unit, applied->force, -1, b);
  for (int64_t i = 0; i < level->held_count; i++)
    ((double *)b.data)[level->held[i]] = 0;
  const linear_system system = {held_stiffness(level), stiffness_magnitudes(level),
                                multigrid_cycle(&hierarchy->multigrid), false};
  begin_stage(ctx, 0.25, 0.9);
  if (!solve_iteratively(ctx, &system, b, u, FROM_ZERO, options, report) ||
      !judge_convergence(
          ctx, options, report,
          "Check that the supports keep every loaded part from sliding and turning."))
    return false;
  release_multigrid(ctx, &hierarchy->multigrid);
  set_held(level, applied, u.data);
  return true;
}

static bool balance_forces(context *ctx, const arete_solid *solid, const voxel_model *model,
                           const applied_conditions *applied, double force_unit, vector u,
                           vector inner, arete_elasticity_result *result) {
  const voxel_level *level = &model->level;
  double *reactions = result->reactions =
      NEW_ZEROED(ctx, double, 3 * (int64_t)solid->condition_count);
  const number work = new_number(ctx, u.size);
  if (failed(ctx))
    return false;
  apply_stiffness(ctx, level, u, inner);
  vector_dot(ctx, u, inner, work);
  result->strain_energy = force_unit * read_number(work) / 2;
  vector_combine(ctx, -1, applied->force, force_unit, inner);
  for (int64_t i = 0; i < level->held_count; i++) {
    const int64_t unknown = level->held[i];
    if (applied->holder[unknown] >= 0)
      reactions[3 * (int64_t)applied->holder[unknown] + unknown % 3] +=
          ((const double *)inner.data)[unknown];
  }
  for (int64_t index = 0; index < solid->condition_count; index++) {
    const vec3 force = is_support(&solid->conditions[index]) ? from_doubles(reactions + 3 * index)
                                                             : applied->total[index];
    to_doubles(reactions + 3 * index, to_world_axes(model, force));
  }
  return true;
}

static bool deform(context *ctx, const arete_solid *solid, const arete_elasticity_options *options,
                   arete_elasticity_result *result) {
  if (!check_input(ctx, solid, options))
    return false;
  if (solid->image ? sample_count(&solid->image->grid) == 0 : solid->surface->points.count == 0)
    return result->convergence.converged = true;
  triangle_mesh surface;
  voxel_model model;
  applied_conditions applied;
  free_motions unheld;
  begin_stage(ctx, 0, 0.1);
  if (!build_model(ctx, solid, options, &surface, &model) ||
      !apply_conditions(ctx, solid, options, &model, &applied) ||
      !assign_moduli(ctx, solid, options, &model) ||
      !pin_free_motions(ctx, &model, &applied, &unheld))
    return false;
  const double force_unit = model.modulus * model.unit;
  const vector u = new_vector(ctx, applied.force.size, DOUBLE),
               work = new_vector(ctx, u.size, DOUBLE);
  if (!solve(ctx, &model.level, &applied, force_unit, &options->solver, u, work,
             &result->convergence) ||
      !balance_forces(ctx, solid, &model, &applied, force_unit, u, work, result))
    return false;
  remove_free_motions(&model, &unheld, u.data);
  RELEASE(ctx, unheld.body_of, unheld.bodies, applied.prescribed);
  release_vector(ctx, work);
  release_vector(ctx, applied.force);
  result->degrees_of_freedom = u.size;
  result->removed_elements = applied.removed_elements;
  return recover_fields(ctx, solid, options, &model, &applied, u.data, result);
}

arete_code arete_deform(const arete_solid *solid, const arete_elasticity_options *options,
                        arete_elasticity_result *result, arete_status *status) {
  context ctx;
  *result = (arete_elasticity_result){0};
  if (context_begin(&ctx, &options->execution, status) && deform(&ctx, solid, options, result))
    HAND_OVER(&ctx, RESULT_ARRAYS(result));
  else
    *result = (arete_elasticity_result){0};
  return context_end(&ctx);
}
