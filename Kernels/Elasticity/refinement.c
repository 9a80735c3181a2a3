#include "Elasticity/refinement.h"

#include <stdio.h>

enum { MOST_ROUNDS = 24, PROBED_STEPS = 100 };

/* Of the factor, at an ErrorTolerance of 0.03. The time grows faster than the memory does. */
static const double usual_bytes = 2.5e9;

static void free_refinement(void *block) {
  free_arena(&((refinement *)block)->of_model);
  free_arena(&((refinement *)block)->of_tree);
}

/* Later allocations go there. */
static void empty_arena(context *ctx, arena *memory) {
  ctx->bytes_held -= memory->bytes;
  free_arena(memory);
  ctx->lasting = memory;
}

static bool set_up_cells(context *ctx, const arete_solid *solid,
                         const arete_elasticity_options *options, elastic_model *model) {
  refinement *self = model->refinement;
  empty_arena(ctx, &self->of_model);
  *model = (elastic_model){options, .refinement = self};
  memcpy(ctx->status->warnings, self->warnings[0], sizeof *self->warnings);
  if (!set_up_model(ctx, solid, model))
    return false;
  memcpy(self->warnings[1], ctx->status->warnings, sizeof *self->warnings);
  return apply_loads(ctx, solid, model) &&
         prepare_solver(ctx, model->stiffness, solver_choice_in(options), &model->solver);
}

static bool solve_cells(context *ctx, elastic_model *model) {
  return begin_outcome(ctx, model) &&
         (model->options->analysis == ARETE_STATIC ? solve_statics(ctx, model)
                                                   : follow_motion(ctx, model, 1));
}

/* The factor grows like the cells to the power 4/3. */
static double allowed_growth(const context *ctx, const elastic_model *model) {
  const double wanted = usual_bytes * greater(0.03 / model->options->error_tolerance, 1),
               free = ctx->bytes_available - ctx->bytes_held + model->refinement->of_model.bytes;
  return pow(lesser(wanted / model->stiffness->factor_bytes,
                    0.6 * free / model->refinement->of_model.bytes),
             0.75);
}

/* Sets whether the cells are good as they are, or must stay so. */
static bool judge_cells(context *ctx, elastic_model *model, bool may_refine, bool *done) {
  refinement *self = model->refinement;
  bool *marked = NEW_ZEROED(ctx, bool, self->tree->cells.count);
  *done =
      !marked || mark_cells(ctx, model, allowed_growth(ctx, model), marked, &self->estimate) == 0;
  ctx->lasting = &self->of_tree;
  if (!*done && may_refine && !failed(ctx))
    refine_octree(ctx, self->tree, marked);
  ctx->lasting = &self->of_model;
  release(ctx, marked);
  return !failed(ctx);
}

/* The problem that the cells are chosen for is linear. For a motion it is one long implicit step,
 * which is nearly static where the solid is held, and needs no support. */
static arete_elasticity_options probe_for(const arete_elasticity_options *options) {
  arete_elasticity_options probe = *options;
  probe.model = ARETE_LINEAR;
  probe.load_steps = 1;
  probe.integrator = ARETE_IMPLICIT_EULER;
  probe.time_step *= PROBED_STEPS;
  probe.rayleigh_damping[0] = probe.rayleigh_damping[1] = 0;
  return probe;
}

static bool choose_cells(context *ctx, const arete_solid *solid, elastic_model *model) {
  refinement *self = model->refinement;
  const arete_elasticity_options *options = model->options, probe = probe_for(options);
  empty_arena(ctx, &self->of_model);
  empty_arena(ctx, &self->of_tree);
  ctx->status->warnings[0] = 0;
  begin_stage(ctx, 0, 0.05);
  if (!(self->tree = new_octree(ctx, solid->surface)))
    return false;
  memcpy(self->warnings[0], ctx->status->warnings, sizeof *self->warnings);
  bool done = false;
  for (int round = 1; !done && round <= MOST_ROUNDS; round++)
    if (!set_up_cells(ctx, solid, &probe, model) || !solve_cells(ctx, model) ||
        !judge_cells(ctx, model, round < MOST_ROUNDS, &done))
      return false;
  model->options = options;
  return self->is_solved || set_up_cells(ctx, solid, options, model);
}

static bool try_new_loads(context *ctx, const arete_solid *solid, elastic_model *model) {
  refinement *self = model->refinement;
  memcpy(ctx->status->warnings, self->warnings[1], sizeof *self->warnings);
  return apply_loads(ctx, solid, model) && solve_cells(ctx, model) &&
         judge_cells(ctx, model, false, &self->was_reused) && self->was_reused;
}

bool refine_model(context *ctx, const arete_solid *solid, bool has_new_loads,
                  elastic_model *model) {
  const arete_elasticity_options *options = model->options;
  if (!model->refinement && (model->refinement = NEW_ZEROED(ctx, refinement, 1)))
    set_finalizer(model->refinement, free_refinement);
  refinement *self = model->refinement;
  if (!self)
    return false;
  /* Its memory was in use when the call measured what is available. */
  ctx->bytes_held += self->of_tree.bytes + self->of_model.bytes;
  ctx->bytes_available += self->of_tree.bytes + self->of_model.bytes;
  ctx->lasting = &self->of_model;
  self->is_solved = options->analysis == ARETE_STATIC && options->model == ARETE_LINEAR;
  self->is_rotated = options->model == ARETE_COROTATIONAL;
  if ((self->was_reused = !has_new_loads))
    return true;
  if (!(self->tree && self->is_solved && try_new_loads(ctx, solid, model)) &&
      (failed(ctx) || !choose_cells(ctx, solid, model)))
    return false;
  if (self->estimate > options->error_tolerance)
    warn(
        ctx,
        "The memory or the rounding of the coordinates ended the refinement at an estimated error "
        "of %.2g %% in the deflection, and ErrorTolerance is %.2g %%. Simplify the part, spread "
        "loads and supports over wider regions, or lower ErrorTolerance, which allows more memory.",
        100 * self->estimate, 100 * options->error_tolerance);
  return true;
}
