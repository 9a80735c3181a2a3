#include "Elasticity/refinement.h"
#include "Elasticity/eigenmodes.h"
#include "Elasticity/load_history.h"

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
  release_arena(ctx, memory);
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

/* The loads that the cells do not yet suit. */
typedef struct load_cases {
  const arete_load_history *history; /* NULL for constant loads, which are one case */
  int count, *steps;
  double estimate; /* the greatest of those that they do suit */
} load_cases;

static bool solve_case(context *ctx, const arete_solid *solid, const load_cases *cases, int index,
                       elastic_model *model) {
  const arete_load_history *history = cases->history;
  forget_motion(ctx, model);
  return (!history ||
          apply_loads_at(ctx, solid, history, history->steps[cases->steps[index]].time, model)) &&
         run_analysis(ctx, solid, model, 1);
}

/* How many rounds there will be is not known, so each gets a share of the progress that is left. */
static void begin_round(context *ctx, const refinement *self) {
  const double start = 1 - ctx->after_window, end = self->is_solved ? 0.9 : 0.5;
  begin_window(ctx, start, start + (end - start) / 5);
}

/* Gives the next of `left` cases an equal share of a round that ends there. */
static void begin_case(context *ctx, double end, int left) {
  const double start = greater(ctx->before_window, lesser(ctx->reported, end));
  begin_window(ctx, start, start + (end - start) / left);
}

/* To 1 %. */
static bool is_multiple(context *ctx, vector a, vector b, number sum) {
  double products[3];
  for (int k = 0; k < 3; k++) {
    products[k] = read_dot(ctx, sum, k < 2 ? a : b, k < 1 ? a : b);
  }
  return fabs(products[1]) >= sqrt(0.9999 * products[0]) * sqrt(products[2]);
}

/* Of a run of steps that deform the first cells alike, the greatest stands for all. One that
 * deforms them by less than the tolerance of the greatest of all needs no cells of its own. */
static bool choose_cases(context *ctx, const arete_solid *solid, load_cases *cases,
                         elastic_model *model) {
  const int steps = cases->count;
  const double end = 1 - ctx->after_window, tolerance = model->options->error_tolerance;
  double *energy = NEW_ZEROED(ctx, double, steps), greatest = 0;
  const vector first_of_run = new_vector(ctx, unknown_count(model->space), DOUBLE);
  const number sum = new_sum(ctx, model->stiffness, first_of_run);
  int runs = 0;
  for (int k = 0; k < steps && !failed(ctx); k++) {
    begin_case(ctx, end, steps - k);
    cases->steps[k] = k;
    if (!solve_case(ctx, solid, cases, k, model))
      return false;
    const outcome *found = &model->outcome;
    if (!(found->strain_energy > 0))
      continue;
    if (runs == 0 || !is_multiple(ctx, first_of_run, found->displacement, sum)) {
      vector_copy(ctx, found->displacement, first_of_run);
      runs++;
    }
    if (found->strain_energy > energy[runs - 1]) {
      greatest = greater(greatest, energy[runs - 1] = found->strain_energy);
      cases->steps[runs - 1] = k;
    }
  }
  cases->count = runs == 0;
  for (int run = 0; run < runs; run++)
    if (energy[run] >= tolerance * tolerance * greatest)
      cases->steps[cases->count++] = cases->steps[run];
  release(ctx, energy);
  release_vector(ctx, first_of_run);
  release_number(ctx, sum);
  return !failed(ctx);
}

/* The factor grows like the cells to the power 4/3. */
static double allowed_growth(const context *ctx, const elastic_model *model) {
  const double wanted = usual_bytes * greater(0.03 / model->options->error_tolerance, 1),
               free = ctx->bytes_available - ctx->bytes_held + model->refinement->of_model.bytes;
  return pow(lesser(wanted / model->stiffness->factor_bytes,
                    0.6 * free / model->refinement->of_model.bytes),
             0.75);
}

/* Adds the cells that the solved case wants split, and lowers `share`, which is what is left of the
 * allowed growth. Returns whether it wants any. */
static bool mark_for_case(context *ctx, const elastic_model *model, bool *marked, double *share) {
  refinement *self = model->refinement;
  const int64_t count = self->tree->cells.count;
  const double more = allowed_growth(ctx, model) - 1;
  bool *own = NEW_ZEROED(ctx, bool, count);
  begin_stage(ctx, 0.9, 1);
  const bool any = own && mark_cells(ctx, model, 1 + *share * more, own, &self->estimate) > 0;
  for (int64_t cell = 0; any && cell < count; cell++)
    if (own[cell] && !marked[cell]) {
      marked[cell] = true;
      *share -= 8 / (more * finite_cells_of(model->space)->cell_count);
    }
  release(ctx, own);
  return any;
}

/* Solves the cases, keeps those that want cells split, and splits these if it may. That does not
 * harm the others. */
static bool judge_cells(context *ctx, const arete_solid *solid, load_cases *cases, bool may_refine,
                        elastic_model *model) {
  refinement *self = model->refinement;
  const double end = 1 - ctx->after_window;
  bool *marked = NEW_ZEROED(ctx, bool, self->tree->cells.count);
  double share = 1;
  int kept = 0;
  for (int k = 0; k < cases->count && !failed(ctx); k++) {
    const bool waits = may_refine && share < 0.5;
    begin_case(ctx, end, cases->count - k);
    if (!waits && !solve_case(ctx, solid, cases, k, model))
      return false;
    const bool suited = !waits && !mark_for_case(ctx, model, marked, &share);
    if (suited || !may_refine)
      cases->estimate = greater(cases->estimate, self->estimate);
    if (!suited)
      cases->steps[kept++] = cases->steps[k];
  }
  cases->count = kept;
  self->estimate = cases->estimate;
  ctx->lasting = &self->of_tree;
  if (kept > 0 && may_refine && !failed(ctx))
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

static bool run_rounds(context *ctx, const arete_solid *solid,
                       const arete_elasticity_options *probe, load_cases *cases,
                       elastic_model *model) {
  for (int round = 1; cases->count > 0 && round <= MOST_ROUNDS; round++) {
    begin_round(ctx, model->refinement);
    if (!set_up_cells(ctx, solid, probe, model))
      return false;
    if (round == 1 && cases->history) {
      if (!choose_cases(ctx, solid, cases, model))
        return false;
      begin_round(ctx, model->refinement);
    }
    if (!judge_cells(ctx, solid, cases, round < MOST_ROUNDS, model))
      return false;
  }
  return true;
}

static bool choose_cells(context *ctx, const arete_solid *solid, elastic_model *model) {
  refinement *self = model->refinement;
  const arete_elasticity_options *options = model->options, probe = probe_for(options);
  empty_arena(ctx, &self->of_model);
  empty_arena(ctx, &self->of_tree);
  self->cells_at_halving = 0;
  self->peak = 0;
  ctx->status->warnings[0] = 0;
  begin_window(ctx, 1 - ctx->after_window, 1.05 - ctx->after_window);
  begin_stage(ctx, 0, 1);
  if (!(self->tree = new_octree(ctx, solid->surface)))
    return false;
  memcpy(self->warnings[0], ctx->status->warnings, sizeof *self->warnings);
  load_cases cases = has_history(options)
                         ? (load_cases){&options->history, .count = options->history.count}
                         : (load_cases){.count = 1};
  if (!(cases.steps = NEW_ZEROED(ctx, int, cases.count)) ||
      !run_rounds(ctx, solid, &probe, &cases, model))
    return false;
  release(ctx, cases.steps);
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
  load_cases cases = {.count = 1, .steps = (int[1]){0}};
  return self->was_reused = apply_loads(ctx, solid, model) &&
                            judge_cells(ctx, solid, &cases, false, model) && cases.count == 0;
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
  self->is_solved = options->analysis != ARETE_DYNAMIC && options->model == ARETE_LINEAR;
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
    warn(ctx,
         "The refinement ended at an estimated error of %.2g %% in %s, and "
         "ErrorTolerance is %.2g %%. It ran out of memory, or more cells did not help. Spread "
         "loads and supports over wider regions, or simplify the part.",
         100 * self->estimate, has_modes(options) ? "the modes" : "the deflection",
         100 * options->error_tolerance);
  return true;
}
