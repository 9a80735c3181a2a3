/* Each round solves with the turned stiffness, which lacks the stiffness that stress adds. So the
 * rounds converge linearly and need not be solved closely, and Anderson's method speeds them up. */
#include "Elasticity/equilibrium.h"

#include <float.h>

enum { MOST_ROUNDS = 80 };

static const double round_tolerance = 0.1;

double length_of(context *ctx, const equilibrium *self, vector v) {
  vector_dot(ctx, v, v, self->sum);
  return sqrt(read_number(ctx, self->sum));
}

/* Moves the held unknowns to their values, and takes the force of that off the residual. */
static bool move_supports(context *ctx, equilibrium *self, double share, vector u) {
  const applied_conditions *applied = &self->problem->applied;
  const solid_model *model = self->problem->model;
  double *values = self->held_values;
  bool moves = false;
  read_listed(ctx, &self->held, u, values);
  for (int64_t i = 0; i < applied->held_count; i++)
    moves |= (values[i] = share * held_value(applied, applied->held[i]) - values[i]) != 0;
  if (!on_any_rank(ctx, moves))
    return false;
  vector_zero(ctx, self->change);
  write_listed(ctx, &self->held, values, self->change);
  for (int64_t i = 0; i < applied->held_count; i++)
    values[i] = share * held_value(applied, applied->held[i]);
  write_listed(ctx, &self->held, values, u);
  find_forces(ctx, model, self->change, self->scratch);
  vector_combine(ctx, -1, self->scratch, 1, self->residual);
  return true;
}

bool prepare_equilibrium(context *ctx, problem *task, equilibrium *self) {
  const applied_conditions *applied = &task->applied;
  const vector rest = new_state(ctx, task);
  *self = (equilibrium){.problem = task,
                        .residual = new_state(ctx, task),
                        .change = new_state(ctx, task),
                        .scratch = new_state(ctx, task),
                        .force = rest.device ? copy_on_device(ctx, applied->force) : applied->force,
                        .shift = rest.device ? copy_on_device(ctx, task->solver.shift)
                                             : task->solver.shift,
                        .held = {.index = applied->held, .count = applied->held_count},
                        .held_values = NEW(ctx, double, applied->held_count),
                        .sum = new_number(ctx, rest, task->model->halo),
                        .held_residual = NEW_ZEROED(ctx, double, applied->held_count),
                        .previous_iterations = task->options.solver.previous_iterations};
  if (failed(ctx) || !prepare_solver(ctx, task->model, &task->solver) ||
      (task->model->corotational &&
       !prepare_anderson(ctx, rest, task->model->halo, &self->accelerator)))
    return false;
  vector_combine(ctx, 1 / force_unit(task->model), self->force, 0, self->residual);
  move_supports(ctx, self, 1, rest);
  release_vector(ctx, rest);
  write_listed(ctx, &self->held, NULL, self->residual);
  self->static_reference = length_of(ctx, self, self->residual);
  self->krylov = new_krylov_state(ctx, &task->solver.system, rest.size);
  return self->krylov &&
         (isfinite(self->static_reference) ||
          refuse(ctx, "The problem's numbers are too large to compute with. Use other units."));
}

static void find_residual(context *ctx, equilibrium *self, const step_equations *step,
                          double old_turn, vector u) {
  solid_model *model = self->problem->model;
  const vector shift = self->shift;
  if (model->corotational) {
    model->methods->turned_forces(
        ctx, model, &(force_blend){u, step->before, step->old_strain, .old_turn = old_turn},
        self->residual);
    sum_shared(ctx, model->halo, self->residual);
  } else {
    vector_copy(ctx, u, self->scratch);
    vector_combine(ctx, step->old_strain, step->before, 1, self->scratch);
    find_forces(ctx, model, self->scratch, self->residual);
  }
  vector_combine(ctx, 1, step->load, -1, self->residual);
  if (!has_entries(shift))
    return;
  vector_copy(ctx, u, self->scratch);
  vector_combine(ctx, 1, step->before, -1, self->scratch);
  vector_multiply(ctx, shift, self->scratch, self->scratch);
  sum_shared(ctx, model->halo, self->scratch);
  vector_combine(ctx, 1, self->scratch, 1, self->residual);
}

static double free_residual(context *ctx, equilibrium *self, const step_equations *step) {
  read_listed(ctx, &self->held, self->residual, self->held_residual);
  write_listed(ctx, &self->held, NULL, self->residual);
  return length_of(ctx, self, self->residual) / greater(step->reference, DBL_MIN);
}

/* Turning an element back rounds its coordinates too, which are about one unit. */
static double rounding_floor(context *ctx, equilibrium *self, const step_equations *step,
                             vector u) {
  const solid_model *model = self->problem->model;
  const vector sizes = new_vector(ctx, u.size, DOUBLE), bound = new_vector(ctx, u.size, DOUBLE);
  transfer_vector(ctx, u, sizes);
  for (int64_t i = 0; !failed(ctx) && i < u.size; i++)
    write_entry(sizes, i, fabs(read_entry(sizes, i)) + model->corotational * model->unit);
  apply_and_sum(ctx, self->problem->solver.system.magnitudes, model->halo, sizes, bound);
  transfer_vector(ctx, bound, self->scratch);
  RELEASE(ctx, sizes.data, bound.data);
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
  problem *task = self->problem;
  solver *linear = &task->solver;
  const bool aged =
      linear->fetch_state && linear->fresh_iterations > 0 && task->options.method != ARETE_PLAIN_CG;
  arete_solver_options options = task->options.solver;
  arete_convergence own = {0};
  const double needed = 0.9 * options.tolerance / residual;
  options.tolerance =
      lesser(0.5, task->model->corotational ? greater(needed, round_tolerance) : needed);
  options.previous_iterations = self->previous_iterations;
  if (aged)
    options.maximum_iterations =
        (int)min64(options.maximum_iterations, 2 * linear->fresh_iterations + 5);
  if (!solve_with(ctx, self->krylov, self->residual, self->change, FROM_ZERO, &options, &own))
    return false;
  for (int check = self->check_iterations.count > 0; check < own.checks; check++)
    record(ctx, self, own.check_iterations[check], residual * own.check_residuals[check]);
  RELEASE(ctx, own.check_iterations, own.check_residuals);
  self->report.iterations += self->previous_iterations = own.iterations;
  self->report.broke_down = own.broke_down;
  linear->fresh_iterations = aged ? linear->fresh_iterations : own.iterations;
  linear->stale = aged && !own.converged;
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
    if (floor == 0 && residual > greater(tolerance, last / 2) &&
        residual < (round < 5 ? 1e-3 : 0.3))
      floor = rounding_floor(ctx, self, step, u);
    self->report.residual = residual;
    self->report.converged = exact && residual <= greater(tolerance, floor);
    if (self->report.converged || !isfinite(residual) || !solved ||
        round == (turns ? MOST_ROUNDS : 4))
      break;
    task->solver.stale |= task->solver.fetch_state && residual > last;
    last = residual;
    if (turns && !refresh_solver(ctx, task->model, &task->solver, round == 0 || !in_motion))
      return false;
    solved = solve_round(ctx, self, greater(residual, DBL_MIN));
    if (task->solver.stale && refresh_solver(ctx, task->model, &task->solver, true))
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
    const int64_t count = model->elements.count;
    const vector energies = new_vector_on(ctx, u.device, count, DOUBLE),
                 fetched = new_vector(ctx, count, DOUBLE);
    if (failed(ctx))
      return 0;
    model->methods->turned_forces(ctx, model, &(force_blend){.now = u, .energies = energies},
                                  self->scratch);
    transfer_vector(ctx, energies, fetched);
    for (int32_t element = 0; element < count; element++)
      twice += read_entry(fetched, element);
    twice = reduced(ctx, twice, ARETE_SUM);
    release_vector(ctx, energies);
    release_vector(ctx, fetched);
  } else {
    find_forces(ctx, model, u, self->scratch);
    vector_dot(ctx, u, self->scratch, self->sum);
    twice = read_number(ctx, self->sum);
  }
  return force_unit(model) * twice / 2;
}
