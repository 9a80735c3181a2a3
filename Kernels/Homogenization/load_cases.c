/* With u_i the displacement under strain i, w_i its fluctuation and r_j = K u_j,
 *
 *     volume C_ij = u_i . K u_j = integral of stress_i(u_j) + w_i . r_j.
 *
 * If both strains hold the same unknowns, the last term vanishes with the residual, and adding it
 * leaves an error of second order. If not, C_ij is the mean of both mean stresses. */
#include "Homogenization/load_cases.h"
#include "Homogenization/boundaries.h"
#include "Homogenization/uniform_strain.h"

/* Shares of the energy that a strain has without a fluctuation. Below the first, the tolerance
 * falls with the energy, as it must for stiff inclusions in a soft matrix. The second is 0 but for
 * rounding. */
static const double usual_energy = 0.01, no_energy = 1e-13;
/* Relative residuals: the least that is asked for, and what a further solve gains at most. */
static const double least_residual = 1e-11, greatest_gain = 1e-4;

typedef struct load_cases {
  const specimen *sample;
  const arete_elasticity_options *options;
  arete_stiffness_result *result;
  double stress[STRAINS][STRAINS]; /* [strain][component], integrated */
  bool is_slack[STRAINS];
  arete_convergence worst;
  int previous_iterations;
  double first_gain; /* what the last strain needed, since a second solve starts slowly */
} load_cases;

/* What the strains that hold the same unknowns share. */
typedef struct shared_system {
  constraints fixed;
  fem_operator *stiffness;
  solver solver;
  vector earlier[STRAINS]; /* their fluctuations, in float */
} shared_system;

/* What is out of balance on the free unknowns, under the strain and an optional fluctuation. */
static vector new_forces(context *ctx, const shared_system *system, int strain,
                         vector fluctuation) {
  const fem_operator *a = system->stiffness;
  const vector forces = new_state(ctx, a),
               own = has_entries(fluctuation) ? new_state(ctx, a) : (vector){0};
  if (failed(ctx))
    return forces;
  find_strain_forces(ctx, finest_level_of(a), strain, forces);
  if (has_entries(own)) {
    a->methods->multiply(ctx, a, fluctuation, own);
    vector_combine(ctx, 1, own, 1, forces);
    release_vector(ctx, own);
  }
  sum_shared(ctx, a->space->halo, forces);
  if (forces.device)
    ctx->device->elements[DOUBLE]->clear_constrained(ctx, &finest_on_device(a)->elements, forces);
  else
    clear_constrained(ctx, a->constraints, forces);
  return forces;
}

/* Uses up the forces. */
static bool relax(context *ctx, load_cases *self, shared_system *system, double tolerance,
                  vector forces, vector fluctuation, arete_convergence *report) {
  arete_solver_options options = self->options->solver;
  options.tolerance = tolerance;
  options.previous_iterations = self->previous_iterations;
  const vector change = new_state(ctx, system->stiffness);
  if (failed(ctx) || !solve_linear_system(ctx, &system->solver, forces, change, &options, report))
    return false;
  self->result->iterations += report->iterations;
  vector_combine(ctx, -1, change, 1, fluctuation);
  RELEASE_VECTORS(ctx, forces, change);
  return !failed(ctx);
}

static void note_solve(load_cases *self, const arete_convergence *report, double residual) {
  self->result->residual = greater(self->result->residual, residual);
  if (self->worst.converged && !report->converged) {
    self->worst = *report;
    self->worst.residual = residual;
  }
}

/* The forces on a soft material hardly show in the residual, whose square over that material's
 * modulus is the error. */
static double tolerance_for(const specimen *sample, const arete_elasticity_options *options) {
  return options->solver.tolerance *
         sqrt(lesser(1, greater(1e3 * sample->materials.softest, 0.01)));
}

static double residual_for(double tolerance, double energy) {
  return energy < usual_energy
             ? lesser(tolerance, greater(0.1 * tolerance * energy / usual_energy, least_residual))
             : tolerance;
}

static bool solve_strain(context *ctx, load_cases *self, shared_system *system, int strain) {
  const voxel_level *finest = finest_level_of(system->stiffness);
  const double tolerance = self->options->solver.tolerance;
  double *stress = self->stress[strain], unrelaxed = 0;
  vector forces = new_forces(ctx, system, strain, (vector){0});
  const vector fluctuation = new_state(ctx, system->stiffness);
  const number sum = new_sum(ctx, system->stiffness, fluctuation);
  const double load = sqrt(read_dot(ctx, sum, forces, forces));
  arete_convergence report = {0};
  double residual = 1;
  for (double gain = self->first_gain;;) {
    const double before = residual;
    if (failed(ctx) || !relax(ctx, self, system, gain, forces, fluctuation, &report))
      return false;
    self->previous_iterations = before == 1 ? report.iterations : self->previous_iterations;
    forces = new_forces(ctx, system, strain, fluctuation);
    if (!integrate_stress(ctx, finest, strain, fluctuation, stress, &unrelaxed))
      return false;
    stress[strain] += read_dot(ctx, sum, fluctuation, forces);
    residual = before * report.residual;
    const double energy = stress[strain] / unrelaxed,
                 goal = lesser(residual_for(tolerance, energy),
                               tolerance_for(self->sample, self->options));
    self->is_slack[strain] = energy < no_energy;
    self->first_gain = self->is_slack[strain] ? tolerance : goal;
    if (!report.converged || self->is_slack[strain] || !(residual > 2 * goal) ||
        residual * load < no_energy * sqrt(unrelaxed))
      break;
    gain = greater(goal / residual, greatest_gain);
  }
  note_solve(self, &report, residual);
  for (int other = 0; other < strain; other++)
    if (has_entries(system->earlier[other]))
      self->stress[other][strain] = stress[other] +=
          read_dot(ctx, sum, forces, system->earlier[other]);
  release_vector(ctx, forces);
  release_number(ctx, sum);
  if (strain + 1 < end_of_alike_strains(self->sample->boundary, strain))
    vector_narrow(ctx, 1, fluctuation,
                  system->earlier[strain] =
                      new_vector_on(ctx, fluctuation.device, fluctuation.size, SINGLE));
  release_vector(ctx, fluctuation);
  return !failed(ctx);
}

/* The strain's share of the progress, from the one share of it to the other. */
static void begin_step(context *ctx, int strain, double start, double end) {
  begin_stage(ctx, 0.03 + 0.97 * (strain + start) / STRAINS,
              0.03 + 0.97 * (strain + end) / STRAINS);
}

static bool solve_alike_strains(context *ctx, load_cases *self, int first, int end) {
  const fem_space *space = &self->sample->space->base;
  begin_step(ctx, first, 0, 0.15);
  shared_system *system = NEW_ZEROED(ctx, shared_system, 1);
  if (!system || !constrain_fluctuation(ctx, self->sample, first, &system->fixed))
    return false;
  system->stiffness = new_operator(
      ctx, &voxel_operator_methods,
      (fem_operator){space, self->sample->materials.form, .constraints = &system->fixed});
  if (failed(ctx) ||
      !prepare_solver(ctx, system->stiffness, solver_choice_in(self->options), &system->solver))
    return false;
  for (int strain = first; strain < end && !failed(ctx); strain++) {
    begin_step(ctx, strain, strain == first ? 0.15 : 0, 1);
    solve_strain(ctx, self, system, strain);
  }
  return !failed(ctx);
}

/* One multigrid at a time takes memory. The space's halo outlasts it, but not the lists that it has
 * put on the device meanwhile. */
static bool solve_in_own_memory(context *ctx, load_cases *self, int first, int end) {
  halo *shared = self->sample->space->base.halo;
  const halo before = shared ? *shared : (halo){0};
  arena memory = {0};
  ctx->lasting = &memory;
  solve_alike_strains(ctx, self, first, end);
  ctx->lasting = NULL;
  release_arena(ctx, &memory);
  if (shared)
    *shared = before;
  return !failed(ctx);
}

bool solve_load_cases(context *ctx, const specimen *sample, const arete_elasticity_options *options,
                      arete_stiffness_result *result) {
  load_cases self = {sample, options, result, .worst = {.converged = true},
                     .first_gain = tolerance_for(sample, options)};
  for (int first = 0, end = 0; first < STRAINS; first = end)
    if (!solve_in_own_memory(ctx, &self, first,
                             end = end_of_alike_strains(sample->boundary, first)))
      return false;
  const vec3 h = sample->space->level.spacing;
  const double scale =
      sample->materials.modulus / (h.x * h.y * h.z * (double)extent_count(&sample->box));
  for (int i = 0; i < STRAINS; i++)
    for (int j = 0; j < STRAINS; j++)
      result->stiffness[i][j] = self.is_slack[i] || self.is_slack[j]
                                    ? 0
                                    : scale * (self.stress[i][j] + self.stress[j][i]) / 2;
  result->converged = self.worst.converged;
  return report_convergence(ctx, &options->solver, &self.worst,
                            "If the scan is noisy, smooth it first.");
}
