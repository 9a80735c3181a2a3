#include "Elasticity/solver.h"
#include "Core/memory.h"
#include "Linear/jacobi.h"
#include "Linear/shared_blocks.h"

enum { MOST_SMOOTHING_STEPS = 64 };

bool check_solver_choice(context *ctx, const arete_solid *solid,
                         const arete_elasticity_options *options) {
  const bool patches = options->method == ARETE_BLOCK_MULTIGRID_BICGSTAB;
  if (!check_choice(ctx, "Solver", options->method, ARETE_DIRECT) ||
      !check_choice(ctx, "Cycle", options->cycle, ARETE_W_CYCLE) ||
      !check_choice(ctx, "Smoother", options->smoother, ARETE_SMOOTHER_ADI_TRIGS) ||
      !check_choice(ctx, "Precision", options->precision, ARETE_DOUBLE_PRECISION))
    return false;
  if (options->smoothing_steps < 0 || options->smoothing_steps > MOST_SMOOTHING_STEPS)
    return refuse(ctx, "SmoothingSteps is %d. Use 0 (automatic) or a number up to %d.",
                  options->smoothing_steps, MOST_SMOOTHING_STEPS);
  if (patches && (!solid->mesh || options->refinements < 1 || options->model != ARETE_LINEAR))
    return refuse(ctx, "Block Multigrid BiCGStab needs a plane mesh of linear quadrilaterals, "
                       "Refinements of 1 or more and the linear Model. Set Solver to Automatic.");
  if (patches && (options->smoother == ARETE_SMOOTHER_CHEBYSHEV ||
                  options->smoother == ARETE_SMOOTHER_GAUSS_SEIDEL))
    return refuse(ctx, "Block Multigrid BiCGStab smooths with Jacobi or ADI-TRIGS. Set Smoother to "
                       "one of these.");
  if (options->method <= ARETE_MULTIGRID && options->smoother == ARETE_SMOOTHER_ADI_TRIGS)
    return refuse(ctx, "ADI-TRIGS needs the patches of Block Multigrid BiCGStab. Choose that "
                       "Solver, or another Smoother.");
  return (options->method != ARETE_DIRECT || require_direct_solver(ctx)) &&
         check_solver_options(ctx, &options->solver);
}

bool assemble_system(context *ctx, const solid_model *model, solver *self) {
  element_matrices source = model->methods->matrices(model);
  source.shift = self->shift.data;
  source.held_axes = self->applied->held_axes;
  return assemble_elements(ctx, &source, &self->assembled) &&
         move_diagonal_to_owners(ctx, model->halo, &self->assembled.matrix);
}

bool use_gauss_seidel(context *ctx, solver *self, int depth, block_csr *matrix) {
  multigrid_level *level = &self->multigrid.levels[depth];
  release_colours(ctx, &self->sweeps[depth]);
  level->smoothing_steps = (level->smoothing_steps + 1) / 2;
  if (!colour_rows(ctx, matrix, nodes_in(level->halo), &self->sweeps[depth]))
    return false;
  level->sweep = gauss_seidel_sweep(&self->sweeps[depth]);
  return true;
}

/* A model that made new levels leaves them without their vectors. */
static bool build_cycle(context *ctx, solid_model *model, solver *self) {
  const arete_elasticity_options *options = self->options;
  multigrid *cycle = &self->multigrid;
  cycle->precision = self->system.inner;
  cycle->on_device = self->system.on_device;
  cycle->f_cycle = options->cycle == ARETE_F_CYCLE;
  cycle->jacobi = options->smoother == ARETE_SMOOTHER_JACOBI;
  self->system.preconditioner = multigrid_cycle(cycle);
  if (!model->methods->build_multigrid(ctx, model, self))
    return false;
  if (has_entries(cycle->levels[0].product))
    return true;
  for (multigrid_level *level = cycle->levels; level < cycle->levels + cycle->level_count;
       level++) {
    level->coarse_visits = options->cycle == ARETE_V_CYCLE ? 1 : 2;
    if (options->smoothing_steps > 0 && options->method != ARETE_BLOCK_MULTIGRID_BICGSTAB)
      level->smoothing_steps = options->smoothing_steps;
    if (cycle->jacobi)
      level->smoothing_range = 3;
  }
  return prepare_multigrid(ctx, cycle);
}

/* On several ranks each factorizes the whole. */
static bool build_factor(context *ctx, const solid_model *model, solver *self) {
  block_csr whole = {0};
  release_direct_factor(ctx, self->factor);
  release_gathering(ctx, self->gathering);
  self->factor = NULL;
  self->gathering = model->halo ? new_gathering(ctx, model->halo->nodes) : NULL;
  if (failed(ctx) ||
      (self->gathering && !gather_blocks(ctx, self->gathering, &self->assembled.matrix, &whole)))
    return false;
  self->factor = factorize_blocks_directly(ctx, self->gathering ? &whole : &self->assembled.matrix);
  release_block_csr(ctx, &whole);
  self->system.preconditioner = direct_solver(self->factor);
  if (self->gathering)
    self->system.preconditioner =
        solve_gathered(ctx, self->gathering, self->system.preconditioner, model->width);
  return !failed(ctx);
}

static bool build_preconditioner(context *ctx, solid_model *model, solver *self) {
  const block_csr *matrix = &self->assembled.matrix;
  switch (self->options->method) {
  case ARETE_PLAIN_CG: self->system.preconditioner = no_preconditioner(); break;
  case ARETE_BLOCK_JACOBI_CG:
    release_vector(ctx, self->inverse_blocks);
    self->inverse_blocks = inverse_diagonal_blocks_of(ctx, matrix, self->system.inner);
    if (self->inverse_blocks.data)
      reduce_shared(ctx, nodes_in(model->halo), self->inverse_blocks.data,
                    self->system.inner == SINGLE ? ARETE_FLOAT32 : ARETE_FLOAT64,
                    (int64_t)model->width * model->width, ARETE_SUM);
    if (self->system.on_device)
      move_to_device(ctx, &self->inverse_blocks);
    self->system.preconditioner = block_jacobi_preconditioner(&self->inverse_blocks);
    break;
  case ARETE_DIRECT: return build_factor(ctx, model, self);
  default: return build_cycle(ctx, model, self);
  }
  return !failed(ctx);
}

static krylov_method krylov_method_for(const arete_elasticity_options *options) {
  switch (options->method) {
  case ARETE_MULTIGRID: return STATIONARY;
  case ARETE_BLOCK_MULTIGRID_BICGSTAB: return BICGSTAB;
  case ARETE_AUTOMATIC_METHOD:
  case ARETE_MULTIGRID_CG: return options->cycle == ARETE_F_CYCLE ? FLEXIBLE_CG : CG;
  default: return CG;
  }
}

bool prepare_solver(context *ctx, solid_model *model, solver *self) {
  const arete_elasticity_method method = self->options->method;
  const bool narrow = self->options->precision == ARETE_MIXED_PRECISION && method != ARETE_DIRECT &&
                      method != ARETE_PLAIN_CG && method != ARETE_BLOCK_MULTIGRID_BICGSTAB;
  /* FEAST's outer solver stays on the host; its patches go to the device by themselves. */
  self->system = (linear_system){
      .halo = model->halo,
      .method = krylov_method_for(self->options),
      .inner = narrow ? SINGLE : DOUBLE,
      .on_device = self->on_device && method != ARETE_BLOCK_MULTIGRID_BICGSTAB,
      .cheap_iterations = method == ARETE_PLAIN_CG || method == ARETE_BLOCK_JACOBI_CG};
  if (!model->methods->offer_operator(ctx, model, self))
    return false;
  if ((!self->system.matrix.apply || assembles_finest(self->options)) &&
      !assemble_system(ctx, model, self))
    return false;
  if (!self->system.matrix.apply) {
    self->system.matrix = block_csr_product(&self->assembled.matrix);
    self->system.magnitudes = block_csr_magnitudes(&self->assembled.matrix);
  }
  return build_preconditioner(ctx, model, self);
}

bool refresh_solver(context *ctx, solid_model *model, solver *self, bool with_preconditioner) {
  const block_csr *matrix = &self->assembled.matrix;
  if (self->fetch_state && !self->stale)
    return true;
  if (self->fetch_state) {
    self->fetch_state(ctx, model);
    self->stale = false;
    self->fresh_iterations = 0;
    with_preconditioner = true;
  }
  if (matrix->blocks.start && (with_preconditioner || self->system.matrix.self == matrix) &&
      !assemble_system(ctx, model, self))
    return false;
  return !with_preconditioner || build_preconditioner(ctx, model, self);
}

void release_solver(context *ctx, solver *self) {
  release_direct_factor(ctx, self->factor);
  self->factor = NULL;
  release_multigrid(ctx, &self->multigrid);
  release_block_csr(ctx, &self->assembled.matrix);
}
