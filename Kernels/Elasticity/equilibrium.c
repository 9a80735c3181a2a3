/* Each round solves with the turned stiffness, which lacks the stiffness that stress adds. So the
 * rounds converge linearly and need not be solved closely, and Anderson's method speeds them up. */
#include "Elasticity/equilibrium.h"

#include <float.h>

enum { MOST_ROUNDS = 80 };

static const double round_tolerance = 0.1;

double length_of(context *ctx, const equilibrium *self, vector v) {
  vector_dot(ctx, v, v, self->sum);
  return sqrt(read_number(self->sum));
}

/* Moves the held unknowns to their values, and takes the force of that off the residual. */
static bool move_supports(context *ctx, equilibrium *self, double share, vector u) {
  const applied_conditions *applied = &self->problem->applied;
  const solid_model *model = self->problem->model;
  double *at = u.data;
  bool moves = false;
  for (int64_t i = 0; i < applied->held_count; i++)
    moves |= at[applied->held[i]] != share * held_value(applied, applied->held[i]);
  if (!moves)
    return false;
  vector_zero(ctx, self->change);
  for (int64_t i = 0; i < applied->held_count; i++) {
    const int64_t unknown = applied->held[i];
    write_entry(self->change, unknown, share * held_value(applied, unknown) - at[unknown]);
    at[unknown] = share * held_value(applied, unknown);
  }
  model->methods->apply_stiffness(ctx, model, self->change, self->scratch);
  vector_combine(ctx, -1, self->scratch, 1, self->residual);
  return true;
}

bool prepare_equilibrium(context *ctx, problem *task, equilibrium *self) {
  const int64_t size = unknown_count(task->model);
  *self = (equilibrium){.problem = task,
                        .residual = new_vector(ctx, size, DOUBLE),
                        .change = new_vector(ctx, size, DOUBLE),
                        .scratch = new_vector(ctx, size, DOUBLE),
                        .sum = new_number(ctx, size),
                        .held_residual = NEW_ZEROED(ctx, double, task->applied.held_count),
                        .previous_iterations = task->options.solver.previous_iterations};
  const vector rest = new_vector(ctx, size, DOUBLE);
  if (failed(ctx) || !prepare_solver(ctx, task->model, &task->solver) ||
      (task->model->corotational && !prepare_anderson(ctx, size, &self->accelerator)))
    return false;
  vector_combine(ctx, 1 / force_unit(task->model), task->applied.force, 0, self->residual);
  move_supports(ctx, self, 1, rest);
  release_vector(ctx, rest);
  clear_held(task->applied.held, task->applied.held_count, self->residual);
  self->static_reference = length_of(ctx, self, self->residual);
  self->krylov = new_krylov_state(ctx, &task->solver.system, size);
  return self->krylov &&
         (isfinite(self->static_reference) ||
          refuse(ctx, "The problem's numbers are too large to compute with. Use other units."));
}

static void find_residual(context *ctx, equilibrium *self, const step_equations *step,
                          double old_turn, vector u) {
  solid_model *model = self->problem->model;
  const vector shift = self->problem->solver.shift;
  if (model->corotational) {
    model->methods->turned_forces(
        ctx, model, &(force_blend){u.data, step->before.data, step->old_strain, old_turn, NULL},
        self->residual);
  } else {
    vector_copy(ctx, u, self->scratch);
    vector_combine(ctx, step->old_strain, step->before, 1, self->scratch);
    model->methods->apply_stiffness(ctx, model, self->scratch, self->residual);
  }
  vector_combine(ctx, 1, step->load, -1, self->residual);
  if (!shift.data)
    return;
  vector_copy(ctx, u, self->scratch);
  vector_combine(ctx, 1, step->before, -1, self->scratch);
  vector_multiply(ctx, shift, self->scratch, self->scratch);
  vector_combine(ctx, 1, self->scratch, 1, self->residual);
}

static double free_residual(context *ctx, equilibrium *self, const step_equations *step) {
  const applied_conditions *applied = &self->problem->applied;
  for (int64_t i = 0; i < applied->held_count; i++)
    self->held_residual[i] = read_entry(self->residual, applied->held[i]);
  clear_held(applied->held, applied->held_count, self->residual);
  return length_of(ctx, self, self->residual) / greater(step->reference, DBL_MIN);
}

/* Turning an element back rounds its coordinates too, which are about one unit. */
static double rounding_floor(context *ctx, equilibrium *self, const step_equations *step,
                             vector u) {
  const solid_model *model = self->problem->model;
  for (int64_t i = 0; i < u.size; i++)
    write_entry(self->change, i, fabs(read_entry(u, i)) + model->corotational * model->unit);
  apply_map(ctx, self->problem->solver.system.magnitudes, self->change, self->scratch);
  return 10 * DBL_EPSILON * length_of(ctx, self, self->scratch) / step->reference;
}

static bool record(context *ctx, equilibrium *self, int iterations, double residual) {
  int32_t *iteration = APPEND(ctx, &self->check_iterations, int32_t, 1);
  double *value = APPEND(ctx, &self->check_residuals, double, 1);
  if (!iteration || !value)
    return false;
  *iteration = self->report.iterations + iterations;
  *value = residual;
  return true;
}

/* Sets `change`. Returns whether the solve converged. */
static bool solve_round(context *ctx, equilibrium *self, double residual) {
  const problem *task = self->problem;
  arete_solver_options options = task->options.solver;
  arete_convergence own = {0};
  const double needed = 0.9 * options.tolerance / residual;
  options.tolerance =
      lesser(0.5, task->model->corotational ? greater(needed, round_tolerance) : needed);
  options.previous_iterations = self->previous_iterations;
  if (!solve_with(ctx, self->krylov, self->residual, self->change, FROM_ZERO, &options, &own))
    return false;
  for (int check = self->check_iterations.count > 0; check < own.checks; check++)
    record(ctx, self, own.check_iterations[check], residual * own.check_residuals[check]);
  RELEASE(ctx, own.check_iterations, own.check_residuals);
  self->report.iterations += self->previous_iterations = own.iterations;
  self->report.broke_down = own.broke_down;
  return own.converged;
}

bool find_equilibrium(context *ctx, equilibrium *self, const step_equations *step, vector u) {
  problem *task = self->problem;
  const bool turns = task->model->corotational, in_motion = task->solver.shift.data;
  const double tolerance = task->options.solver.tolerance;
  /* A guess is stretched, and the mean rotation would turn that stretch into a bending load. */
  double old_turn = turns ? 0 : step->old_turn, last = INFINITY, floor = 0;
  self->accelerator.steps = 0;
  find_residual(ctx, self, step, old_turn, u);
  bool exact = !move_supports(ctx, self, step->load_share, u), solved = true;
  for (int round = 0; !failed(ctx); round++, exact = true) {
    double residual = free_residual(ctx, self, step);
    if (exact && old_turn != step->old_turn && residual < greater(0.1, tolerance)) {
      find_residual(ctx, self, step, old_turn = step->old_turn, u);
      residual = free_residual(ctx, self, step);
      self->accelerator.steps = 0;
      last = INFINITY;
    }
    if (floor == 0 && residual > greater(tolerance, last / 2) && residual < 1e-3)
      floor = rounding_floor(ctx, self, step, u);
    self->report.residual = residual;
    self->report.converged = exact && residual <= greater(tolerance, floor);
    if (self->report.converged || !isfinite(residual) || !solved ||
        round == (turns ? MOST_ROUNDS : 4))
      break;
    last = residual;
    if (turns && !refresh_solver(ctx, task->model, &task->solver, round == 0 || !in_motion))
      return false;
    solved = solve_round(ctx, self, greater(residual, DBL_MIN));
    if (turns && exact)
      accelerate(ctx, &self->accelerator, self->change, u);
    else
      vector_combine(ctx, 1, self->change, 1, u);
    find_residual(ctx, self, step, old_turn, u);
  }
  return keep_going(ctx, 0);
}

arete_convergence take_report(context *ctx, equilibrium *self) {
  if (self->check_iterations.count == 0)
    record(ctx, self, 0, self->report.residual);
  arete_convergence report = self->report;
  report.checks = (int)self->check_iterations.count;
  report.check_iterations = self->check_iterations.items;
  report.check_residuals = self->check_residuals.items;
  self->report = (arete_convergence){0};
  self->check_iterations = self->check_residuals = (list){0};
  return report;
}

double strain_energy_of(context *ctx, equilibrium *self, vector u) {
  solid_model *model = self->problem->model;
  double twice = 0;
  if (model->corotational) {
    double *energies = NEW(ctx, double, padded_count(model->elements.count));
    if (!energies)
      return 0;
    model->methods->turned_forces(ctx, model, &(force_blend){u.data, NULL, 0, 0, energies},
                                  self->scratch);
    for (int32_t element = 0; element < model->elements.count; element++)
      twice += energies[element];
    release(ctx, energies);
  } else {
    model->methods->apply_stiffness(ctx, model, u, self->scratch);
    vector_dot(ctx, u, self->scratch, self->sum);
    twice = read_number(self->sum);
  }
  return force_unit(model) * twice / 2;
}
