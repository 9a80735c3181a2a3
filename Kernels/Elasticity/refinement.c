#include "Elasticity/refinement.h"
#include "Elasticity/load_history.h"

#include <stdio.h>

enum { MOST_ROUNDS = 24, PROBED_STEPS = 100, MOST_PROBED_TIMES = 8 };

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
  if (!apply_all_loads(ctx, solid, model))
    return false;
  begin_stage(ctx, 0.1, 0.25);
  return prepare_solver(ctx, model->stiffness, solver_choice_in(options), &model->solver);
}

static bool solve_cells(context *ctx, const arete_solid *solid, elastic_model *model) {
  return begin_outcome(ctx, model) &&
         (model->options->analysis == ARETE_STATIC ? solve_statics(ctx, model)
                                                   : follow_motion(ctx, solid, model, 1));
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
  begin_stage(ctx, 0.9, 1);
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
  probe.history.count = 0;
  probe.integrator = ARETE_IMPLICIT_EULER;
  probe.time_step *= PROBED_STEPS;
  probe.rayleigh_damping[0] = probe.rayleigh_damping[1] = 0;
  return probe;
}

/* How many rounds there will be is not known, so each gets a share of the progress that is left. */
static void begin_round(context *ctx, const refinement *self) {
  const double start = 1 - ctx->after_window, end = self->is_solved ? 0.9 : 0.5;
  begin_window(ctx, start, start + (end - start) / 5);
}

/* The times of a history that the cells are chosen for. */
typedef struct probed_times {
  const arete_load_history *history; /* NULL for constant loads, which count as one time */
  double time[MOST_PROBED_TIMES];
  int count;
} probed_times;

static bool solve_at(context *ctx, const arete_solid *solid, const arete_load_history *history,
                     double time, elastic_model *model) {
  forget_motion(ctx, model);
  return (!history || apply_loads_at(ctx, solid, history, time, model)) &&
         solve_cells(ctx, solid, model);
}

/* Loads may move, or take turns. So each of a few spans of the history gives the step that strains
 * the first cells most, unless it has less than a tenth of the greatest energy. */
static bool choose_times(context *ctx, const arete_solid *solid, elastic_model *model,
                         probed_times *self) {
  const arete_load_history *history = self->history;
  const double start = ctx->before_window, each = (1 - ctx->after_window - start) / history->count;
  double energy[MOST_PROBED_TIMES] = {0}, greatest = 0;
  self->time[0] = history->steps[0].time;
  for (int k = 0; k < history->count; k++) {
    const int64_t span = (int64_t)k * MOST_PROBED_TIMES / history->count;
    begin_window(ctx, start + k * each, start + (k + 1) * each);
    if (!solve_at(ctx, solid, history, history->steps[k].time, model))
      return false;
    if (model->outcome.strain_energy > energy[span]) {
      greatest = greater(greatest, energy[span] = model->outcome.strain_energy);
      self->time[span] = history->steps[k].time;
    }
  }
  self->count = greatest > 0 ? 0 : 1;
  for (int span = 0; span < MOST_PROBED_TIMES; span++)
    if (energy[span] > greatest / 10)
      self->time[self->count++] = self->time[span];
  return true;
}

/* Splitting cells for later loads does not harm the earlier ones. */
static bool run_rounds(context *ctx, const arete_solid *solid,
                       const arete_elasticity_options *probe, probed_times *times,
                       elastic_model *model) {
  refinement *self = model->refinement;
  double estimate = 0;
  bool done = false;
  for (int k = 0, round = 0; k < times->count;) {
    begin_round(ctx, self);
    if (!done && !set_up_cells(ctx, solid, probe, model))
      return false;
    round += !done;
    if (times->history && round == 1 && !done) {
      begin_round(ctx, self);
      if (!choose_times(ctx, solid, model, times))
        return false;
      begin_round(ctx, self);
    }
    if (!solve_at(ctx, solid, times->history, times->time[k], model) ||
        !judge_cells(ctx, model, round < MOST_ROUNDS, &done))
      return false;
    if ((done |= round == MOST_ROUNDS))
      estimate = k++ == 0 ? self->estimate : greater(estimate, self->estimate);
  }
  self->estimate = estimate;
  return true;
}

static bool choose_cells(context *ctx, const arete_solid *solid, elastic_model *model) {
  refinement *self = model->refinement;
  const arete_elasticity_options *options = model->options, probe = probe_for(options);
  probed_times times = {has_history(options) ? &options->history : NULL, .count = 1};
  empty_arena(ctx, &self->of_model);
  empty_arena(ctx, &self->of_tree);
  ctx->status->warnings[0] = 0;
  begin_window(ctx, 1 - ctx->after_window, 1.05 - ctx->after_window);
  begin_stage(ctx, 0, 1);
  if (!(self->tree = new_octree(ctx, solid->surface)))
    return false;
  memcpy(self->warnings[0], ctx->status->warnings, sizeof *self->warnings);
  if (!run_rounds(ctx, solid, &probe, &times, model))
    return false;
  model->options = options;
  if (self->is_solved)
    return true;
  begin_window(ctx, 1 - ctx->after_window, 1);
  return set_up_cells(ctx, solid, options, model);
}

static bool try_new_loads(context *ctx, const arete_solid *solid, elastic_model *model) {
  refinement *self = model->refinement;
  memcpy(ctx->status->warnings, self->warnings[1], sizeof *self->warnings);
  begin_round(ctx, self);
  return apply_loads(ctx, solid, model) && solve_cells(ctx, solid, model) &&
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
  begin_window(ctx, 0, 0);
  if (!(self->tree && self->is_solved && try_new_loads(ctx, solid, model)) &&
      (failed(ctx) || !choose_cells(ctx, solid, model)))
    return false;
  if (self->is_solved)
    begin_window(ctx, 0, 1);
  if (self->estimate > options->error_tolerance)
    warn(
        ctx,
        "The memory or the rounding of the coordinates ended the refinement at an estimated error "
        "of %.2g %% in the deflection, and ErrorTolerance is %.2g %%. Simplify the part, spread "
        "loads and supports over wider regions, or lower ErrorTolerance, which allows more memory.",
        100 * self->estimate, 100 * options->error_tolerance);
  return true;
}
