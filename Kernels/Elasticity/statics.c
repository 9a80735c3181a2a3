/* K u = f, or its corotational counterpart in steps of the load. */
#include "Elasticity/equilibrium.h"
#include "Fem/Rigid/momentum.h"

/* A load step that finds no equilibrium is halved, at most so often in all. */
enum { MOST_HALVINGS = 6 };

/* One solve, with no vector to spare: this is what the largest problems use. */
static bool solve_linear(context *ctx, elastic_model *self, outcome *result) {
  const constraints *fixed = &self->constraints;
  const double unit = force_unit(self);
  held_entries held = {fixed, .components = self->space->components};
  make_state(ctx, self->stiffness, &self->loads.force);
  const vector u = result->displacement, b = self->loads.force,
               inner = new_state(ctx, self->stiffness);
  double *loads = NEW(ctx, double, held_count(fixed));
  if (failed(ctx))
    return false;
  read_held(ctx, &held, b, loads);
  write_held(ctx, &held, fixed->value, u);
  linear_forces(ctx, self->stiffness, u, inner);
  vector_combine(ctx, -1, inner, 1 / unit, b);
  release_vector(ctx, inner);
  write_held(ctx, &held, NULL, b);
  begin_stage(ctx, 0.25, self->options->analysis == ARETE_BUCKLING ? 0.4 : 0.9);
  if (!solve_linear_system(ctx, &self->solver, b, u, &self->options->solver, &result->convergence))
    return false;
  write_held(ctx, &held, fixed->value, u);
  result->load_share = 1;
  result->strain_energy = unit * energy_of(ctx, self->stiffness, u, b);
  read_held(ctx, &held, b, result->reactions);
  FOR_EACH_ITEM (ctx, held_count(fixed), i)
    result->reactions[i] = unit * result->reactions[i] - loads[i];
  release(ctx, loads);
  release_listed(ctx, &held.along_axes);
  return report_convergence(
      ctx, &self->options->solver, &result->convergence,
      "Check that the supports keep every loaded part from sliding and turning.");
}

/* Loads keep their direction, so a body that has rotated may no longer be in balance. */
static void check_pins(context *ctx, const elastic_model *self, const outcome *result) {
  double on_pins = 0, elsewhere = 0;
  measure_forces(ctx, self->space, &self->constraints, result->reactions, self->loads.force,
                 &on_pins, &elsewhere);
  if (on_pins > 1e-3 * elsewhere && result->convergence.converged && elsewhere > 0)
    warn(ctx, "Once the solid has deformed, its loads would turn it, and no support holds that "
              "motion. Do not trust the result. Add a support, or hold more Axes.");
}

/* Leaves the last equilibrium that it found. */
static bool raise_loads(context *ctx, equilibrium *balance, vector u, outcome *result) {
  const elastic_model *self = balance->model;
  step_equations step = {.load = new_state(ctx, self->stiffness),
                         .before = new_state(ctx, self->stiffness)};
  const int64_t whole = (int64_t)self->options->load_steps << MOST_HALVINGS;
  for (int64_t reached = 0, rise = 1 << MOST_HALVINGS; reached < whole && !failed(ctx);) {
    step.load_share = (double)(reached + rise) / (double)whole;
    step.reference = step.load_share * balance->static_reference;
    begin_stage(ctx, 0.25 + 0.65 * result->load_share, 0.25 + 0.65 * step.load_share);
    vector_combine(ctx, step.load_share / force_unit(self), self->loads.force, 0, step.load);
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
    for (int64_t i = 0; i < held_count(&self->constraints); i++)
      result->reactions[i] = -force_unit(self) * balance->constrained_residual[i];
  }
  RELEASE_VECTORS(ctx, step.load, step.before);
  return !failed(ctx);
}

static bool solve_corotational(context *ctx, elastic_model *self, outcome *result) {
  equilibrium balance;
  const vector u = result->displacement;
  if (!prepare_equilibrium(ctx, self, &balance) || !raise_loads(ctx, &balance, u, result))
    return false;
  result->convergence = take_report(ctx, &balance);
  result->strain_energy = force_unit(self) * energy_of(ctx, self->stiffness, u, balance.scratch);
  release_equilibrium(ctx, &balance);
  check_pins(ctx, self, result);
  if (result->convergence.converged)
    return report_convergence(ctx, &self->options->solver, &result->convergence, "");
  warn(ctx,
       "The solve did not converge: the result is for %.0f %% of the loads, beyond which no "
       "equilibrium was found. The solid may buckle or collapse there. Check the units of the "
       "loads, raise LoadSteps or MaximumIterations, or set Analysis to Dynamic. For loads so "
       "small that rounding hides them, set Model to Linear.",
       floor(100 * result->load_share));
  return !failed(ctx);
}

/* Leaves the centre of each free body's volume at rest, however its nodes are spread. */
static void centre_bodies(context *ctx, const elastic_model *self) {
  nodal_matrix volume;
  free_motions free;
  if (!assemble_mass(ctx, self->space, NULL, &volume) ||
      !prepare_free_motions(ctx, &self->modes, &volume, &free))
    return;
  take_out_momentum(ctx, &free, self->outcome.displacement);
  release_free_motions(ctx, &free);
  release_nodal_matrix(ctx, &volume);
}

bool solve_statics(context *ctx, elastic_model *self) {
  const bool corotational = self->stiffness->corotational;
  self->outcome.displacement = new_state(ctx, self->stiffness);
  if (failed(ctx) || !(corotational ? solve_corotational : solve_linear)(ctx, self, &self->outcome))
    return false;
  if (self->modes.assemblies.body_count > 0)
    move_to_host(ctx, &self->outcome.displacement);
  if (failed(ctx))
    return false;
  const arete_solid *solid = self->boundary.solid;
  if (self->modes.assemblies.body_count > 0 && !corotational && !solid->image && may_float(solid))
    centre_bodies(ctx, self);
  else
    remove_rigid_modes(ctx, self->space, &self->modes, corotational,
                       self->outcome.displacement.data);
  suspend_solver(ctx, &self->solver);
  release_vector(ctx, self->loads.force);
  self->loads.force = (vector){0};
  return !failed(ctx);
}
