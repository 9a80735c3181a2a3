/* Both integrators are one scheme. With C = alpha M + beta K, and a weight t of 1 for implicit
 * Euler or 1/2 for Newmark's average acceleration:
 *
 *     u1 - u0 = dt (t v1 + (1 - t) v0)
 *     M (v1 - v0) / dt + C (u1 - u0) / dt + K (t u1 + (1 - t) u0) = f
 *
 * A step depends on nothing but u0 and v0, so a frame is the same however it was reached. */
#include "Elasticity/body_loads.h"
#include "Elasticity/equilibrium.h"

#include <string.h>

/* A preconditioner that ages is part of the state. So it is renewed at least this often, and
 * snapshots are taken only there. */
enum { MOST_SNAPSHOTS = 256, RENEWAL_STEPS = 16 };

typedef struct state {
  int frame;
  int first_failure; /* the first frame whose step did not converge, or 0 */
  vector u, v;
} state;

typedef struct time_stepper {
  equilibrium balance;
  step_equations step;
  vector mass;
  vector shown;                    /* on the host, where the states are not */
  double weight, stiffness_factor; /* t, and the factor of K u1 */
  bool supports_move;
  double *held_forces;
  state now;
  /* Snapshot i is of frame i spacing. When they run out, every other one goes. */
  state snapshots[MOST_SNAPSHOTS];
  int snapshot_count, most_snapshots, spacing;
} time_stepper;

static void copy_state(context *ctx, const state *from, state *to) {
  if (!has_entries(to->u)) {
    to->u = new_vector_on(ctx, from->u.device, from->u.size, DOUBLE);
    to->v = new_vector_on(ctx, from->u.device, from->u.size, DOUBLE);
  }
  if (failed(ctx))
    return;
  vector_copy(ctx, from->u, to->u);
  vector_copy(ctx, from->v, to->v);
  to->frame = from->frame;
  to->first_failure = from->first_failure;
}

static void take_snapshot(context *ctx, time_stepper *self) {
  if (self->now.frame != (int64_t)self->snapshot_count * self->spacing)
    return;
  if (self->snapshot_count == self->most_snapshots) {
    self->snapshot_count /= 2;
    self->spacing *= 2;
    for (int64_t i = 1; i < self->snapshot_count; i++) {
      const state spare = self->snapshots[i];
      self->snapshots[i] = self->snapshots[2 * i];
      self->snapshots[2 * i] = spare;
    }
  }
  copy_state(ctx, &self->now, &self->snapshots[self->snapshot_count++]);
}

static bool prepare_stepper(context *ctx, problem *task) {
  const arete_elasticity_options *options = &task->options;
  const applied_conditions *applied = &task->applied;
  const int64_t size = unknown_count(task->model);
  const double dt = options->time_step, t = options->integrator == ARETE_NEWMARK ? 0.5 : 1,
               factor = t + options->rayleigh_damping[1] / dt;
  time_stepper *self = task->stepper = NEW(ctx, time_stepper, 1);
  if (!self)
    return false;
  *self = (time_stepper){.step = {.load = new_state(ctx, task),
                                  .before = new_state(ctx, task),
                                  .old_strain = (1 - factor) / factor,
                                  .old_turn = 1 - t},
                         .mass = lump_masses(ctx, task->model),
                         .weight = t,
                         .stiffness_factor = factor,
                         .held_forces = NEW_ZEROED(ctx, double, applied->held_count),
                         .now = {.u = new_state(ctx, task), .v = new_state(ctx, task)}};
  task->solver.shift = new_vector(ctx, size, DOUBLE);
  if (failed(ctx))
    return false;
  const double inertia =
      (1 / (t * dt) + options->rayleigh_damping[0]) / (dt * factor * force_unit(task->model));
  if (!(inertia * read_entry(self->mass, 0) < 1e20))
    return refuse(ctx,
                  "TimeStep is %g, in which no wave moves. Check its unit, and those of "
                  "Density and YoungsModulus.",
                  dt);
  clear_held(applied->held, applied->held_count, self->mass);
  vector_combine(ctx, inertia, self->mass, 0, task->solver.shift);
  clear_copies(ctx, task->model->halo, task->solver.shift);
  for (int64_t i = 0; i < applied->held_count; i++)
    self->supports_move |= held_value(applied, applied->held[i]) != 0;
  self->supports_move = on_any_rank(ctx, self->supports_move);
  if (!prepare_equilibrium(ctx, task, &self->balance))
    return false;
  const bool there = self->now.u.device;
  if (there) {
    move_to_device(ctx, &self->mass);
    self->shown = new_vector(ctx, size, DOUBLE);
  }
  self->spacing = task->solver.fetch_state ? RENEWAL_STEPS : 1;
  const double room = lesser(
      1e9, (there ? ctx->device->free_bytes(ctx) : ctx->bytes_available - ctx->bytes_held) / 4);
  const double fitting = reduced(ctx, room / (16.0 * (double)max64(size, 1)), ARETE_MINIMUM);
  self->most_snapshots = 2 * (int)greater(1, lesser(fitting, MOST_SNAPSHOTS) / 2);
  take_snapshot(ctx, self);
  return !failed(ctx);
}

static double load_share_at(const problem *task, int frame) {
  return lesser(1, (double)frame / task->options.load_steps);
}

static bool take_step(context *ctx, problem *task) {
  time_stepper *self = task->stepper;
  step_equations *step = &self->step;
  state *now = &self->now;
  const double dt = task->options.time_step, t = self->weight,
               unit = force_unit(task->model) * self->stiffness_factor;
  task->solver.stale = task->solver.fetch_state && now->frame % RENEWAL_STEPS == 0;
  step->load_share = load_share_at(task, ++now->frame);
  vector_multiply(ctx, self->mass, now->v, step->load);
  step->reference = step->load_share * self->balance.static_reference / self->stiffness_factor +
                    length_of(ctx, &self->balance, step->load) / (t * dt * unit);
  vector_combine(ctx, step->load_share / unit, self->balance.force, 1 / (t * dt * unit),
                 step->load);
  vector_copy(ctx, now->u, step->before);
  /* The jolt of a support says nothing about the next step, and Newmark's scheme never forgets it.
   */
  if (!self->supports_move || (t == 1 && now->frame > task->options.load_steps + 1))
    vector_combine(ctx, dt, now->v, 1, now->u);
  if (!find_equilibrium(ctx, &self->balance, step, now->u))
    return false;
  if (!isfinite(self->balance.report.residual))
    return refuse(ctx, "The solve broke down in time step %d. Lower TimeStep.", now->frame);
  if (!self->balance.report.converged && now->first_failure == 0)
    now->first_failure = now->frame;
  vector_combine(ctx, 1 / (t * dt), now->u, -1 / (t * dt), step->before);
  vector_combine(ctx, 1, step->before, (t - 1) / t, now->v);
  write_listed(ctx, &self->balance.held, NULL, now->v);
  for (int64_t i = 0; i < task->applied.held_count; i++)
    self->held_forces[i] = -unit * self->balance.held_residual[i];
  take_snapshot(ctx, self);
  return !failed(ctx);
}

/* The step to the frame is always taken, since the outcome reports on it. */
static bool go_to(context *ctx, problem *task, int frame, arete_convergence *report) {
  time_stepper *self = task->stepper;
  const int before = (int)max64(frame - 1, 0);
  const state *nearest = &self->snapshots[min64(before / self->spacing, self->snapshot_count - 1)];
  if (self->now.frame > before || self->now.frame < nearest->frame)
    copy_state(ctx, nearest, &self->now);
  memset(self->held_forces, 0, (size_t)task->applied.held_count * sizeof *self->held_forces);
  *report = take_report(ctx, &self->balance);
  for (const int start = self->now.frame; self->now.frame < frame;) {
    const double each = 0.7 / (frame - start), done = 0.2 + each * (self->now.frame - start);
    begin_stage(ctx, done, done + each);
    RELEASE(ctx, report->check_iterations, report->check_residuals);
    if (!take_step(ctx, task))
      return false;
    *report = take_report(ctx, &self->balance);
  }
  report->converged = self->now.first_failure == 0;
  return !failed(ctx);
}

bool follow_motion(context *ctx, problem *self, int frame, outcome *result) {
  begin_stage(ctx, 0.1, 0.2);
  if ((!self->stepper && !prepare_stepper(ctx, self)) ||
      !go_to(ctx, self, frame, &result->convergence))
    return false;
  time_stepper *stepper = self->stepper;
  equilibrium *balance = &stepper->balance;
  if (stepper->shown.data)
    transfer_vector(ctx, stepper->now.u, stepper->shown);
  result->displacement = stepper->shown.data ? stepper->shown : stepper->now.u;
  result->held_forces = stepper->held_forces;
  result->load_share = load_share_at(self, frame);
  result->strain_energy = strain_energy_of(ctx, balance, stepper->now.u);
  vector_multiply(ctx, stepper->mass, stepper->now.v, balance->scratch);
  vector_dot(ctx, stepper->now.v, balance->scratch, balance->sum);
  result->kinetic_energy = read_number(ctx, balance->sum) / 2;
  if (result->convergence.converged)
    return judge_convergence(ctx, &self->options.solver, &result->convergence, "");
  warn(ctx,
       "The solve of time step %d did not converge. Do not trust the motion from there on. Lower "
       "TimeStep, or raise MaximumIterations.",
       stepper->now.first_failure);
  return !failed(ctx);
}
