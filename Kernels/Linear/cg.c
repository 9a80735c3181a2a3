#include "Linear/cg.h"
#include "Core/memory.h"

#include <float.h>
#include <math.h>

/* Iterations without a new least residual after which a run counts as stalled. */
enum { PATIENCE = 200 };

typedef struct cg {
  const linear_system *system;
  arete_solver_options options;
  vector b, x, r, p, q, narrow_r, z;
  number rz, old_rz, pq, norm2;
  double b_norm;
  int iterations;
  list check_iterations, check_residuals;
} cg;

bool check_solver_options(context *ctx, const arete_solver_options *options) {
  if (!(options->tolerance > 0 && options->tolerance < 1))
    return refuse(ctx, "Tolerance is %g. Use a number above 0 and below 1.", options->tolerance);
  if (options->maximum_iterations < 1)
    return refuse(ctx, "MaximumIterations is %d. Use 1 or more.", options->maximum_iterations);
  return true;
}

static double norm(context *ctx, cg *self, vector v) {
  vector_dot(ctx, v, v, self->norm2);
  return sqrt(read_number(self->norm2));
}

static bool record_check(context *ctx, cg *self, double residual) {
  int32_t *iteration = APPEND(ctx, &self->check_iterations, int32_t, 1);
  double *value = APPEND(ctx, &self->check_residuals, double, 1);
  if (!iteration || !value)
    return false;
  *iteration = self->iterations;
  *value = residual;
  return keep_going(ctx, log(residual) / log(self->options.tolerance));
}

static void iterate(context *ctx, cg *self) {
  const number spare = self->old_rz;
  self->old_rz = self->rz;
  self->rz = spare;
  apply_map(ctx, self->system->preconditioner, self->narrow_r, self->z);
  vector_dot(ctx, self->r, self->z, self->rz);
  vector_redirect(ctx, self->z, self->rz, self->old_rz, self->p);
  apply_map(ctx, self->system->matrix, self->p, self->q);
  vector_dot(ctx, self->p, self->q, self->pq);
  vector_advance(ctx, &(advance){self->rz, self->pq, self->norm2, self->x, self->r, self->p,
                                 self->q, self->narrow_r, 1 / self->b_norm});
  self->iterations++;
}

/* Iterates from the residual in r until its recurrence has converged, stalled or blown up. */
static bool run(context *ctx, cg *self) {
  const double goal = greater(self->options.tolerance, DBL_EPSILON);
  double least = INFINITY;
  int waited = 0;
  vector_narrow(ctx, 1 / self->b_norm, self->r, self->narrow_r);
  while (self->iterations < self->options.maximum_iterations) {
    iterate(ctx, self);
    const double residual = sqrt(read_number(self->norm2)) / self->b_norm;
    if (!record_check(ctx, self, residual))
      return false;
    waited = residual < least ? 0 : waited + 1;
    least = lesser(residual, least);
    if (residual <= goal || waited > PATIENCE || !(residual < 1e8))
      break;
  }
  return true;
}

static double true_residual(context *ctx, cg *self) {
  apply_map(ctx, self->system->matrix, self->x, self->r);
  vector_combine(ctx, 1, self->b, -1, self->r);
  return norm(ctx, self, self->r) / self->b_norm;
}

static double rounding_floor(context *ctx, cg *self) {
  apply_map(ctx, self->system->magnitudes, self->x, self->q);
  return 10 * DBL_EPSILON * norm(ctx, self, self->q) / self->b_norm;
}

static void judge(context *ctx, cg *self, const char *advice, arete_convergence *report) {
  const double tolerance = self->options.tolerance, residual = report->residual;
  const bool exhausted = self->iterations >= self->options.maximum_iterations;
  report->converged = residual <= tolerance;
  if (report->converged)
    return;
  /* On a singular system x grows without bound, and the floor with it. */
  report->converged = residual < 1e-3 && residual <= rounding_floor(ctx, self);
  if (report->converged)
    warn(ctx,
         "The residual stopped at %.2g, above Tolerance (%g), which is as low as rounding allows "
         "for this problem. The solve counts as converged.",
         residual, tolerance);
  else if (exhausted)
    warn(ctx,
         "The solve did not converge: the residual is %.2g after %d iterations, and Tolerance is "
         "%g. Do not trust the result. Raise MaximumIterations. %s",
         residual, self->iterations, tolerance, advice);
  else
    warn(ctx,
         "The solve did not converge: the residual stalled at %.2g after %d iterations, and "
         "Tolerance is %g. Do not trust the result. %s",
         residual, self->iterations, tolerance, advice);
}

/* The recurrence drifts from the true residual, so restart for as long as that halves it. */
static bool converge(context *ctx, cg *self, arete_convergence *report) {
  double before = 0;
  report->residual = 1;
  vector_combine(ctx, 1, self->b, 0, self->r);
  do {
    before = report->residual;
    vector_zero(ctx, self->p);
    if (!run(ctx, self))
      return false;
    report->residual = true_residual(ctx, self);
  } while (report->residual > self->options.tolerance && report->residual < before / 2);
  return true;
}

bool solve_by_cg(context *ctx, const linear_system *system, vector b, vector x,
                 const arete_solver_options *options, const char *advice,
                 arete_convergence *report) {
  const int64_t size = b.size;
  cg self = {.system = system,
             .options = *options,
             .b = b,
             .x = x,
             .r = new_vector(ctx, size, DOUBLE),
             .p = new_vector(ctx, size, DOUBLE),
             .q = new_vector(ctx, size, DOUBLE),
             .narrow_r = new_vector(ctx, size, SINGLE),
             .z = new_vector(ctx, size, SINGLE),
             .rz = new_number(ctx, size),
             .old_rz = new_number(ctx, size),
             .pq = new_number(ctx, size),
             .norm2 = new_number(ctx, size)};
  if (failed(ctx))
    return false;
  *report = (arete_convergence){0};
  vector_zero(ctx, x);
  self.b_norm = norm(ctx, &self, b);
  if (!isfinite(self.b_norm))
    return refuse(ctx, "The problem's numbers are too large to compute with. Use other units.");
  if (!record_check(ctx, &self, self.b_norm > 0) ||
      (self.b_norm > 0 && !converge(ctx, &self, report)))
    return false;
  if (!isfinite(report->residual))
    return refuse(ctx, "The solve broke down. %s", advice);
  judge(ctx, &self, advice, report);
  report->iterations = self.iterations;
  report->checks = (int)self.check_iterations.count;
  report->check_iterations = self.check_iterations.items;
  report->check_residuals = self.check_residuals.items;
  const vector work[] = {self.r, self.p, self.q, self.narrow_r, self.z};
  for (size_t i = 0; i < sizeof work / sizeof *work; i++)
    release_vector(ctx, work[i]);
  return true;
}
