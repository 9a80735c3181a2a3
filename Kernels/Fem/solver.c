#include "Fem/solver.h"
#include "Linear/Krylov/jacobi.h"
#include "Linear/Krylov/refinement.h"
#include "Linear/Matrices/shared_blocks.h"

enum { MOST_SMOOTHING_STEPS = 64 };

bool check_solver_choice(context *ctx, const solver_choice *options, bool may_have_patches) {
  const bool patches = options->method == ARETE_BLOCK_MULTIGRID_BICGSTAB;
  if (!check_choice(ctx, "Solver", options->method, ARETE_DIRECT) ||
      !check_choice(ctx, "Cycle", options->cycle, ARETE_W_CYCLE) ||
      !check_choice(ctx, "Smoother", options->smoother, ARETE_SMOOTHER_ADI_TRIGS) ||
      !check_choice(ctx, "Precision", options->precision, ARETE_DOUBLE_PRECISION))
    return false;
  if (options->smoothing_steps < 0 || options->smoothing_steps > MOST_SMOOTHING_STEPS)
    return refuse(ctx, "SmoothingSteps is %d. Use 0 (automatic) or a number up to %d.",
                  options->smoothing_steps, MOST_SMOOTHING_STEPS);
  if (patches && !may_have_patches)
    return refuse(ctx, "Block Multigrid BiCGStab needs a plane mesh of linear quadrilaterals, "
                       "Refinements of 1 or more and the linear Model. Set Solver to Automatic.");
  if (patches && (options->smoother == ARETE_SMOOTHER_CHEBYSHEV ||
                  options->smoother == ARETE_SMOOTHER_GAUSS_SEIDEL))
    return refuse(ctx, "Block Multigrid BiCGStab smooths with Jacobi or ADI-TRIGS. Set Smoother to "
                       "one of these.");
  if (options->method <= ARETE_MULTIGRID && options->smoother == ARETE_SMOOTHER_ADI_TRIGS)
    return refuse(ctx, "ADI-TRIGS needs the patches of Block Multigrid BiCGStab. Choose that "
                       "Solver, or another Smoother.");
  return options->method != ARETE_DIRECT || require_direct_solver(ctx);
}

/* On several ranks each factorizes the whole. */
static linear_map build_factor(context *ctx, solver *self) {
  const fem_space *space = self->a->space;
  const block_csr *matrix = &self->a->assembled.matrix;
  block_csr whole = {0};
  release(ctx, self->factor);
  release_gathering(ctx, self->gathering);
  self->gathering = space->halo ? new_gathering(ctx, space->halo->nodes) : NULL;
  if (failed(ctx) || (self->gathering && !gather_blocks(ctx, self->gathering, matrix, &whole)))
    return no_preconditioner();
  self->factor = factorize_blocks_directly(ctx, self->gathering ? &whole : matrix);
  release_block_csr(ctx, &whole);
  return self->gathering
             ? solve_gathered(ctx, self->gathering, direct_solver(self->factor), space->components)
             : direct_solver(self->factor);
}

static linear_map build_block_jacobi(context *ctx, solver *self) {
  const fem_space *space = self->a->space;
  release_vector(ctx, self->inverse_blocks);
  self->inverse_blocks =
      inverse_diagonal_blocks_of(ctx, &self->a->assembled.matrix, self->system.inner);
  if (self->inverse_blocks.data)
    reduce_shared(ctx, nodes_in(space->halo), self->inverse_blocks.data,
                  self->system.inner == SINGLE ? ARETE_FLOAT32 : ARETE_FLOAT64,
                  (int64_t)space->components * space->components, ARETE_SUM);
  if (self->system.on_device)
    move_to_device(ctx, &self->inverse_blocks);
  return block_jacobi_preconditioner(&self->inverse_blocks);
}

static linear_map build_cycle(context *ctx, solver *self) {
  fem_operator *a = self->a;
  const solver_choice *choice = &self->choice;
  self->multigrid.options =
      (multigrid_options){self->system.inner,
                          self->system.on_device,
                          choice->cycle,
                          choice->smoother,
                          choice->smoothing_steps,
                          choice->method == ARETE_BLOCK_MULTIGRID_BICGSTAB,
                          choice->precision == ARETE_MIXED_PRECISION ? SINGLE : DOUBLE};
  const linear_map cycle = multigrid_cycle(&self->multigrid);
  build_multigrid(ctx, (level_source){a->methods->describe_level, a->methods->fill_level, a},
                  &self->multigrid);
  return a->ages && !failed(ctx) ? a->methods->follow(ctx, a, cycle) : cycle;
}

static bool build_preconditioner(context *ctx, solver *self) {
  const arete_elasticity_method method = self->choice.method;
  self->system.preconditioner = self->a->methods->factorize
                                    ? self->a->methods->factorize(ctx, self->a)
                                : self->factorizes ? factorize_operator(ctx, self->last_resort)
                                : method == ARETE_PLAIN_CG        ? no_preconditioner()
                                : method == ARETE_BLOCK_JACOBI_CG ? build_block_jacobi(ctx, self)
                                : method == ARETE_DIRECT          ? build_factor(ctx, self)
                                                                  : build_cycle(ctx, self);
  return !failed(ctx);
}

static krylov_method krylov_method_for(const solver_choice *choice) {
  switch (choice->method) {
  case ARETE_MULTIGRID: return STATIONARY;
  case ARETE_BLOCK_MULTIGRID_BICGSTAB: return BICGSTAB;
  case ARETE_AUTOMATIC_METHOD:
  case ARETE_MULTIGRID_CG: return choice->cycle == ARETE_F_CYCLE ? FLEXIBLE_CG : CG;
  default: return CG;
  }
}

static bool gives_up(context *ctx, void *owner, int iterations, int most_iterations) {
  solver *self = owner;
  return self->factorizes =
             is_time_to_factorize(ctx, self->last_resort, iterations, most_iterations);
}

static bool set_up(context *ctx, solver *self) {
  fem_operator *a = self->a;
  const arete_elasticity_method method = self->choice.method;
  const bool patches = method == ARETE_BLOCK_MULTIGRID_BICGSTAB,
             narrow = self->choice.precision == ARETE_MIXED_PRECISION && method != ARETE_DIRECT &&
                      method != ARETE_PLAIN_CG && !patches;
  /* FEAST's outer solver stays on the host; its patches go to the device by themselves. */
  const operator_use use = {narrow ? SINGLE : DOUBLE, self->on_device && !patches,
                            needs_assembly(&self->choice) && !a->methods->factorize};
  if (!prepare_operator(ctx, a, use))
    return false;
  self->system = (linear_system){a->matrix,
                                 a->magnitudes,
                                 .halo = a->space->halo,
                                 .method = krylov_method_for(&self->choice),
                                 .inner = use.inner,
                                 .on_device = use.on_device,
                                 .cheap_iterations =
                                     method == ARETE_PLAIN_CG || method == ARETE_BLOCK_JACOBI_CG};
  release_last_resort(ctx, self->last_resort);
  self->last_resort = method == ARETE_AUTOMATIC_METHOD ? new_last_resort(ctx, a) : NULL;
  self->factorizes = false;
  self->system.gives_up = self->last_resort ? gives_up : NULL;
  self->system.owner = self;
  return build_preconditioner(ctx, self);
}

/* All ranks must take the same steps, so either all use their devices or none. */
static bool choose_device(context *ctx, const fem_operator *a) {
  const double unknowns = (double)total_unknowns(a->space) / rank_count(ctx),
               seconds = (a->corotational || a->mass_diagonal.data ? 2e-5 : 1e-6) * unknowns;
  const char *backend = ctx->status->backend;
  /* Slants are part of a stored matrix, and the device knows them in no other way. */
  const bool lacks_slants = a->constraints->slanted.first && !a->space->methods->interpolate;
  if (on_every_rank(
          ctx, a->form.law->has_device_kernels && !a->methods->factorize && !lacks_slants &&
                   use_device(ctx, a->space->methods->interpolate ? MESH_FEATURE : VOXELS_FEATURE,
                              unknowns, seconds)))
    return true;
  ctx->device = NULL;
  ctx->status->backend = backend;
  return false;
}

bool prepare_solver(context *ctx, fem_operator *a, solver_choice choice, solver *self) {
  self->a = a;
  self->choice = choice;
  if (a->methods->factorize)
    self->choice.method = ARETE_DIRECT;
  self->has_fallen_back = false;
  self->on_device = choose_device(ctx, a);
  self->may_fall_back = a->space->has_stretched_patches && !a->mass_diagonal.data &&
                        choice.method == ARETE_AUTOMATIC_METHOD &&
                        choice.smoother == ARETE_SMOOTHER_AUTOMATIC;
  if (self->may_fall_back) {
    self->choice.method = ARETE_BLOCK_MULTIGRID_BICGSTAB;
    self->choice.smoother = ARETE_SMOOTHER_ADI_TRIGS;
  }
  return set_up(ctx, self);
}

bool resume_solver(context *ctx, const solver *self) {
  return !self->on_device || resume_device(ctx);
}

void suspend_solver(context *ctx, solver *self) {
  release_krylov_state(ctx, self->krylov);
  self->krylov = NULL;
  release_work_vectors(ctx, &self->multigrid);
  release_listed(ctx, &self->fixed);
  self->fixed = (listed_entries){0};
  release_vectors(ctx, self->staged, 2);
  memset(self->staged, 0, sizeof self->staged);
}

bool update_solver(context *ctx, solver *self, bool with_preconditioner) {
  fem_operator *a = self->a;
  const block_csr *matrix = &a->assembled.matrix;
  with_preconditioner |= a->methods->factorize != NULL;
  if (a->ages && !self->stale)
    return true;
  if (a->ages) {
    a->methods->fetch(ctx, a);
    self->stale = false;
    self->fresh_iterations = 0;
    with_preconditioner = true;
  }
  if (matrix->blocks.start && (with_preconditioner || a->matrix.self == matrix) &&
      !assemble_operator(ctx, a))
    return false;
  return !with_preconditioner || build_preconditioner(ctx, self);
}

/* Elements find their forces from strains, to which a large rigid motion adds little rounding. */
static void multiply_by_elements(context *ctx, const void *given, vector u, vector force) {
  const fem_operator *a = given;
  a->methods->multiply(ctx, a, u, force);
  const double *diagonal = a->mass_diagonal.data;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < (diagonal ? u.size : 0); i++)
    write_entry(force, i, read_entry(force, i) + diagonal[i] * read_entry(u, i));
  keep_free(ctx, a->constraints, a->space->components, force);
}

static bool is_direct(const solver *self) {
  return self->factorizes || self->choice.method == ARETE_DIRECT;
}

static linear_map exact_matrix(const solver *self) {
  return self->a->methods->factorize ? self->system.matrix
                                     : (linear_map){multiply_by_elements, self->a};
}

static bool solve_directly(context *ctx, const solver *self, vector b, vector x,
                           const arete_solver_options *options, arete_convergence *report) {
  linear_system system = self->system;
  system.matrix = exact_matrix(self);
  arete_solver_options closer = *options;
  /* Prescribed values load the stiff springs of finite cells far more than they load the solid. */
  if (self->a->methods->factorize &&
      any_is_nonzero(ctx, self->a->constraints, self->a->constraints->value))
    closer.tolerance *= 1e-6;
  const bool solved = solve_by_refinement(ctx, &system, b, x, &closer, report);
  report->converged |= report->residual <= options->tolerance;
  return solved;
}

static bool solve_once(context *ctx, solver *self, vector b, vector x,
                       const arete_solver_options *options, arete_convergence *report) {
  self->used = true;
  /* A corotational factor may be that of earlier rotations, and its caller refines anyway. */
  if (is_direct(self) && !self->a->corotational)
    return solve_directly(ctx, self, b, x, options, report);
  if (!self->krylov)
    self->krylov = new_krylov_state(ctx, &self->system, x.size);
  return self->krylov && allocate_work_vectors(ctx, &self->multigrid) &&
         solve_with(ctx, self->krylov, b, x, FROM_ZERO, options, report);
}

/* BiCGStab can fail on a very slender part, where CG is only slow. */
static bool fall_back(context *ctx, solver *self) {
  suspend_solver(ctx, self);
  self->may_fall_back = false;
  self->has_fallen_back = true;
  self->choice.method = ARETE_MULTIGRID_CG;
  self->choice.smoother = ARETE_SMOOTHER_AUTOMATIC;
  return set_up(ctx, self);
}

static bool has_stalled(const arete_solver_options *options, const arete_convergence *report) {
  return !(report->residual <= options->tolerance) &&
         report->iterations < options->maximum_iterations;
}

static bool change_to_factor(context *ctx, solver *self) {
  suspend_solver(ctx, self);
  release_multigrid(ctx, &self->multigrid);
  self->system.gives_up = NULL;
  self->system.inner = DOUBLE;
  return build_preconditioner(ctx, self);
}

/* A preconditioner has aged too much once it takes over twice the iterations that it first took. */
bool solve_linear_system(context *ctx, solver *self, vector b, vector x,
                         const arete_solver_options *options, arete_convergence *report) {
  const bool aged =
      self->a->ages && self->fresh_iterations > 0 && self->choice.method != ARETE_PLAIN_CG;
  arete_solver_options first = *options;
  if (aged)
    first.maximum_iterations = (int)min64(first.maximum_iterations, 2 * self->fresh_iterations + 5);
  if (!solve_once(ctx, self, b, x, &first, report))
    return false;
  self->fresh_iterations = aged ? self->fresh_iterations : report->iterations;
  if (self->system.gives_up && !self->factorizes && has_stalled(options, report))
    self->factorizes = is_worth_factorizing(ctx, self->last_resort, report->converged);
  const bool gave_up = self->factorizes && self->system.gives_up;
  if (!gave_up && (report->converged || !(aged || self->may_fall_back)))
    return true;
  const int spent = aged || gave_up ? report->iterations : 0;
  self->stale = aged;
  if (!(gave_up ? change_to_factor(ctx, self)
        : aged  ? update_solver(ctx, self, true)
                : fall_back(ctx, self)) ||
      !solve_linear_system(ctx, self, b, x, options, report))
    return false;
  report->iterations += spent;
  for (int check = 0; check < report->checks; check++)
    report->check_iterations[check] += spent;
  return true;
}

bool iterates_on_device(const solver *self) { return self->system.on_device && !is_direct(self); }

static void multiply_once(context *ctx, const void *given, vector x, vector y) {
  const solver *self = given;
  if (is_direct(self))
    apply_on_host(ctx, exact_matrix(self), x, y);
  else
    apply_map(ctx, self->system.matrix, x, y);
  sum_shared(ctx, self->system.halo, y);
}

static void project_on_slants(context *ctx, const void *given, vector x, vector y) {
  const fem_operator *a = given;
  vector_copy(ctx, x, y);
  write_slanted(ctx, &a->constraints->slanted, a->space->components, NULL, y);
}

void keep_free_anywhere(context *ctx, solver *self, vector v) {
  const constraints *fixed = self->a->constraints;
  self->fixed.index = fixed->unknown;
  self->fixed.count = fixed->count;
  if (!failed(ctx))
    write_listed(ctx, &self->fixed, NULL, v);
  if (fixed->slanted.count > 0)
    apply_on_host(ctx, (linear_map){project_on_slants, self->a}, v, v);
}

static void precondition_once(context *ctx, const void *given, vector r, vector z) {
  solver *self = (solver *)given;
  vector *inner = self->staged;
  if (is_direct(self)) {
    apply_on_host(ctx, self->system.preconditioner, r, z);
  } else {
    for (int k = 0; k < 2; k++)
      if (!has_entries(inner[k]))
        inner[k] = new_vector_on(ctx, r.device, r.size, self->system.inner);
    vector_narrow(ctx, 1, r, inner[0]);
    allocate_work_vectors(ctx, &self->multigrid);
    apply_map(ctx, self->system.preconditioner, inner[0], inner[1]);
    vector_copy(ctx, inner[1], z);
  }
  copy_from_owners(ctx, self->system.halo, z);
  keep_free_anywhere(ctx, self, z);
}

linear_map matrix_of_solver(solver *self) { return (linear_map){multiply_once, self}; }
linear_map preconditioner_of_solver(solver *self) { return (linear_map){precondition_once, self}; }

bool may_be_singular(context *ctx, const solver *self) {
  return !on_every_rank(ctx, !has_dropped_unknowns(&self->multigrid.coarsest));
}

bool review_preconditioner(context *ctx, solver *self, int uses) {
  if (self->system.gives_up && gives_up(ctx, self, uses, 0))
    change_to_factor(ctx, self);
  return is_direct(self);
}
