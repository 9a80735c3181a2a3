#include "Elasticity/equilibrium.h"

/* A load step that finds no equilibrium is halved, at most so often in all. */
enum { MOST_HALVINGS = 6 };

static void set_held(const applied_conditions *applied, vector u) {
  for (int64_t i = 0; i < applied->held_count; i++)
    write_entry(u, applied->held[i], held_value(applied, applied->held[i]));
}

/* One solve, with no vector to spare: this is what the largest problems use. */
static bool solve_linear(context *ctx, problem *self, outcome *result) {
  const solid_model *model = self->model;
  const applied_conditions *applied = &self->applied;
  const double unit = force_unit(model);
  begin_stage(ctx, 0.1, 0.25);
  if (!prepare_solver(ctx, self->model, &self->solver))
    return false;
  const vector u = result->displacement = new_vector(ctx, unknown_count(model), DOUBLE),
               b = applied->force;
  const number work = new_number(ctx, u, model->halo);
  vector inner = new_vector(ctx, u.size, DOUBLE);
  if (failed(ctx))
    return false;
  for (int64_t i = 0; i < applied->held_count; i++)
    result->held_forces[i] = -read_entry(b, applied->held[i]);
  set_held(applied, u);
  find_forces(ctx, model, u, inner);
  vector_combine(ctx, -1, inner, 1 / unit, b);
  release_vector(ctx, inner);
  clear_held(applied->held, applied->held_count, b);
  begin_stage(ctx, 0.25, 0.9);
  if (!solve_iteratively(ctx, &self->solver.system, b, u, FROM_ZERO, &self->options.solver,
                         &result->convergence))
    return false;
  set_held(applied, u);
  inner = b;
  find_forces(ctx, model, u, inner);
  vector_dot(ctx, u, inner, work);
  result->strain_energy = unit * read_number(ctx, work) / 2;
  for (int64_t i = 0; i < applied->held_count; i++)
    result->held_forces[i] += unit * read_entry(inner, applied->held[i]);
  return judge_convergence(
      ctx, &self->options.solver, &result->convergence,
      "Check that the supports keep every loaded part from sliding and turning.");
}

/* Loads keep their direction, so a body that has turned may no longer be in balance. */
static void check_pins(context *ctx, const problem *self, const outcome *result) {
  const applied_conditions *applied = &self->applied;
  const halo *shared = self->model->halo;
  double sums[2] = {0, 0};
  for (int64_t i = 0; i < applied->force.size; i++)
    sums[0] += owns_unknown(shared, i) ? fabs(read_entry(applied->force, i)) : 0;
  for (int64_t i = 0; i < applied->held_count; i++)
    if (owns_unknown(shared, applied->held[i]))
      sums[applied->holder[applied->held[i]] < 0] += fabs(result->held_forces[i]);
  reduce_over_ranks(ctx, sums, 2, ARETE_SUM);
  const double all = sums[0], on_pins = sums[1];
  if (on_pins > 1e-3 * all && result->convergence.converged && all > 0)
    warn(ctx, "Once the solid has deformed, its loads would turn it, and no support holds that "
              "motion. Do not trust the result. Add a support, or hold more Axes.");
}

/* Leaves the last equilibrium that it found. */
static bool raise_loads(context *ctx, equilibrium *balance, vector u, outcome *result) {
  const problem *self = balance->problem;
  step_equations step = {.load = new_state(ctx, self), .before = new_state(ctx, self)};
  const int64_t whole = (int64_t)self->options.load_steps << MOST_HALVINGS;
  for (int64_t reached = 0, rise = 1 << MOST_HALVINGS; reached < whole && !failed(ctx);) {
    step.load_share = (double)(reached + rise) / (double)whole;
    step.reference = step.load_share * balance->static_reference;
    begin_stage(ctx, 0.2 + 0.7 * result->load_share, 0.2 + 0.7 * step.load_share);
    vector_combine(ctx, step.load_share / force_unit(self->model), balance->force, 0, step.load);
    if (!find_equilibrium(ctx, balance, &step, u))
      return false;
    if (!balance->report.converged) {
      vector_copy(ctx, step.before, u);
      if ((rise /= 2) == 0)
        break;
      continue;
    }
    reached += rise;
    result->load_share = step.load_share;
    vector_copy(ctx, u, step.before);
    for (int64_t i = 0; i < self->applied.held_count; i++)
      result->held_forces[i] = -force_unit(self->model) * balance->held_residual[i];
  }
  return !failed(ctx);
}

static bool solve_corotational(context *ctx, problem *self, outcome *result) {
  equilibrium balance;
  begin_stage(ctx, 0.1, 0.2);
  result->displacement = new_vector(ctx, unknown_count(self->model), DOUBLE);
  const vector u = new_state(ctx, self);
  result->load_share = 0;
  if (!prepare_equilibrium(ctx, self, &balance) || !raise_loads(ctx, &balance, u, result))
    return false;
  result->convergence = take_report(ctx, &balance);
  result->strain_energy = strain_energy_of(ctx, &balance, u);
  transfer_vector(ctx, u, result->displacement);
  check_pins(ctx, self, result);
  if (result->convergence.converged)
    return judge_convergence(ctx, &self->options.solver, &result->convergence, "");
  warn(ctx,
       "The solve did not converge: the result is for %.0f %% of the loads, beyond which no "
       "equilibrium was found. The solid may buckle or collapse there. Check the units of the "
       "loads, raise LoadSteps or MaximumIterations, or set Analysis to Dynamic. For loads so "
       "small that rounding hides them, set Model to Linear.",
       floor(100 * result->load_share));
  return !failed(ctx);
}

bool solve_statics(context *ctx, problem *self, outcome *result) {
  if (!pin_free_motions(ctx, self->model, &self->applied, &self->unheld))
    return false;
  *result =
      (outcome){.held_forces = NEW_ZEROED(ctx, double, self->applied.held_count), .load_share = 1};
  if (failed(ctx) ||
      !(self->model->corotational ? solve_corotational : solve_linear)(ctx, self, result))
    return false;
  remove_free_motions(ctx, self->model, &self->unheld, result->displacement.data);
  release_solver(ctx, &self->solver);
  RELEASE(ctx, self->unheld.body_of, self->unheld.bodies, self->applied.prescribed,
          self->applied.force.data);
  return !failed(ctx);
}
