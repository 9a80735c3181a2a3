/* LOBPCG (Knyazev, 2001). Each step takes the best vectors X from the span of the last ones, of
 * their last change P, and of their preconditioned residuals W. P is made orthonormal among the
 * coefficients, which keeps the basis sound (Hetmaniuk and Lehoucq, 2006). */
#include "Linear/Eigen/lobpcg.h"
#include "Core/grouping.h"
#include "Linear/Eigen/columns.h"
#include "Linear/Eigen/dense.h"

enum { MOST_GUESSES = 4, PATIENCE = 40 };
/* Negative values hide a positive one for about the root of their ratio in steps. */
enum { FEWEST_STEPS_TO_EMERGE = 30, MOST_STEPS_TO_EMERGE = 150 };
/* The vectors of the most negative values stay in the basis, so that they slow the search less. */
enum { MOST_NEGATIVES = 6 };

static const double least_new_share = 1e-9, worst_stall = 1e-4;

typedef struct search {
  const eigenproblem *problem;
  int wanted, width;
  /* X, then those of negative values, then P, then W; and their products. */
  vector *s, *ks, *bs;
  int in_x, in_all;
  double *values, least;
  /* Of each in X. One that has converged gets no W until its value moves. */
  double *errors, *checked_values;
  bool *active;
  number sum;
  int applications;
  double *matrix[5]; /* scratch, each with room for all pairs of columns */
} search;

/* The others speed the last wanted ones up, and catch a value that is repeated there. */
static int width_for(int wanted) { return wanted + (int)max64(2, wanted / 4); }

static int columns_for(int wanted, bool is_indefinite) {
  return 3 * width_for(wanted) + (is_indefinite ? MOST_NEGATIVES : 0);
}

double bytes_for_eigenpairs(int64_t size, int wanted, bool is_indefinite) {
  return 3.0 * columns_for(wanted, is_indefinite) * (double)size * sizeof(double);
}

/* Below it a value counts as none. */
static double floor_of(const search *self) {
  return greater(
      greater(lesser(-1e-3 * self->least, self->problem->least_wanted), -1e-7 * self->least),
      1e-13 * self->values[0]);
}

static bool may_still_emerge(const search *self, int step) {
  return step < FEWEST_STEPS_TO_EMERGE ||
         (step < MOST_STEPS_TO_EMERGE && step * step * floor_of(self) < -self->least);
}

static void accept_column(context *ctx, search *self) {
  const int at = self->in_all++;
  apply_map(ctx, self->problem->k, self->s[at], self->ks[at]);
  apply_map(ctx, self->problem->b, self->s[at], self->bs[at]);
}

static void precondition(context *ctx, search *self, vector load) {
  apply_map(ctx, self->problem->preconditioner, load, self->s[self->in_all]);
  self->applications++;
}

/* The answer to a random load that does no work on X. */
static void add_guess(context *ctx, search *self) {
  const vector noise = self->bs[self->in_all], load = self->ks[self->in_all];
  const uint64_t seed = hash_number((uint64_t)self->applications << 32 | (uint64_t)own_rank(ctx));
  vector_noise(ctx, (uint32_t)seed, noise);
  copy_from_owners(ctx, self->problem->halo, noise);
  apply_map(ctx, self->problem->mass, noise, load);
  const double length = sqrt(read_dot(ctx, self->sum, load, load));
  vector_combine(ctx, 0, noise, length > 0 ? 1 / length : 0, load);
  for (int i = 0; i < self->in_x; i++)
    vector_combine(ctx, -read_dot(ctx, self->sum, self->s[i], load), self->ks[i], 1, load);
  precondition(ctx, self, load);
  accept_column(ctx, self);
}

/* A value errs by about the square of its residual in the norm of K's inverse. The preconditioner
 * may understate that by `doubt`. */
static void add_correction(context *ctx, search *self, int index, double doubt, double tolerance) {
  const double value = self->values[index], size = greater(fabs(value), floor_of(self));
  const vector residual = self->ks[self->in_all];
  self->active[index] = false;
  if (self->errors[index] <= tolerance &&
      fabs(value - self->checked_values[index]) <= 10 * tolerance * size)
    return;
  vector_combine(ctx, size > 0 ? 1 / size : 0, self->bs[index], 0, residual);
  vector_combine(ctx, size > 0 ? -value / size : 0, self->ks[index], 1, residual);
  precondition(ctx, self, residual);
  self->errors[index] = doubt * fabs(read_dot(ctx, self->sum, residual, self->s[self->in_all]));
  self->checked_values[index] = value;
  if ((self->active[index] = self->errors[index] > tolerance))
    accept_column(ctx, self);
}

/* result = a b^T, where all rows are `length` long. */
static void multiply_rows(int length, int a_rows, const double *a, int b_rows, const double *b,
                          double *result) {
  for (int64_t i = 0; i < a_rows; i++)
    for (int64_t j = 0; j < b_rows; j++)
      result[i * b_rows + j] = dot_rows(length, a + i * length, b + j * length);
}

/* Appends to the first `count` rows, which are orthonormal, the part of each active one that the
 * old X lacks. Returns how many rows there are then. */
static int add_changes(const search *self, int rank, int count, double *rows) {
  for (int64_t index = 0; index < self->in_x && count < rank; index++) {
    double *own = rows + (int64_t)count * rank;
    for (int k = 0; k < rank; k++)
      own[k] = self->active[index] && k >= self->in_x ? rows[index * rank + k] : 0;
    const double before = dot_rows(rank, own, own);
    for (int64_t step = 0; step < 2 * (int64_t)count; step++)
      add_row(rank, -dot_rows(rank, own, rows + step % count * rank), rows + step % count * rank,
              own);
    const double square = dot_rows(rank, own, own);
    if (!(square > least_new_share * before))
      continue;
    for (int k = 0; k < rank; k++)
      own[k] /= sqrt(square);
    count++;
  }
  return count;
}

/* Moves their rows behind those of X. Returns how many rows there are then. */
static int add_negatives(const search *self, int rank, int count, const double *values,
                         double *rows) {
  int kept = 0;
  while (self->problem->is_indefinite && kept < min64(MOST_NEGATIVES, rank - count) &&
         -values[rank - 1 - kept] > 2 * fabs(values[count - 1]))
    kept++;
  memmove(rows + (int64_t)count * rank, rows + (int64_t)(rank - kept) * rank,
          (size_t)kept * (size_t)rank * sizeof *rows);
  return count + kept;
}

/* The Rayleigh-Ritz step. */
static bool take_best(context *ctx, search *self) {
  const int n = self->in_all;
  double *products = self->matrix[0], *basis = self->matrix[1], *scratch = self->matrix[2],
         *best = self->matrix[3], *values = self->matrix[4];
  if (!multiply_columns(ctx, self->problem->halo, n, self->s, self->ks, products))
    return false;
  const int rank = orthonormal_basis(n, products, least_new_share, basis, scratch);
  if (!multiply_columns(ctx, self->problem->halo, n, self->s, self->bs, products))
    return false;
  multiply_rows(n, rank, basis, n, products, scratch);
  multiply_rows(n, rank, scratch, rank, basis, products);
  decompose_symmetric(rank, products, values, best);
  const int in_x = (int)min64(rank, self->width),
            results = add_changes(self, rank, add_negatives(self, rank, in_x, values, best), best);
  memcpy(self->values, values, (size_t)in_x * sizeof *values);
  self->least = rank > 0 ? lesser(self->least, values[rank - 1]) : self->least;
  memset(scratch, 0, (size_t)results * (size_t)n * sizeof *scratch);
  for (int64_t i = 0; i < results; i++)
    for (int64_t k = 0; k < rank; k++)
      add_row(n, best[i * rank + k], basis + k * n, scratch + i * n);
  combine_columns(ctx, n, self->s, results, scratch);
  combine_columns(ctx, n, self->ks, results, scratch);
  combine_columns(ctx, n, self->bs, results, scratch);
  self->in_x = in_x;
  self->in_all = results;
  return true;
}

/* Of the wanted ones that there is still hope for. */
static double worst_error(const search *self, int step) {
  double worst = 0;
  for (int index = 0; index < min64(self->wanted, self->in_x); index++)
    if ((may_still_emerge(self, step) || self->values[index] > floor_of(self)) &&
        !(self->errors[index] <= worst))
      worst = self->errors[index];
  return worst;
}

static bool iterate(context *ctx, search *self, const arete_solver_options *options,
                    arete_convergence *report) {
  list steps = {0}, errors = {0};
  double halved = INFINITY;
  for (int step = 0, halved_at = 0;; step++) {
    const eigenproblem *problem = self->problem;
    /* The steps that a preconditioner needs grow like the root of its condition number. */
    const double doubt = problem->is_exact(ctx, problem->owner, self->applications)
                             ? 1
                             : greater(step * step / 100.0, 1),
                 done = log(lesser(halved, 1)) / log(options->tolerance);
    const int guesses = step < MOST_GUESSES ? self->width - self->in_x : 0;
    for (int k = 0; k < guesses && keep_going(ctx, done); k++)
      add_guess(ctx, self);
    for (int index = 0; index < self->in_x && keep_going(ctx, done); index++)
      add_correction(ctx, self, index, doubt, options->tolerance);
    report->iterations = step;
    report->residual = guesses > 0 ? 1 : worst_error(self, step);
    if (failed(ctx) || !PUSH(ctx, &steps, int32_t, step) ||
        !PUSH(ctx, &errors, double, report->residual))
      return false;
    if (report->residual < halved / 2) {
      halved = report->residual;
      halved_at = step;
    }
    const bool stalled =
        step - halved_at > max64(PATIENCE, halved_at) && !may_still_emerge(self, step);
    report->converged = report->residual <= greater(options->tolerance, stalled * worst_stall);
    if (report->converged || stalled || step >= options->maximum_iterations ||
        isnan(report->residual))
      break;
    if (!take_best(ctx, self))
      return false;
  }
  report->checks = (int)steps.count;
  report->check_iterations = steps.items;
  report->check_residuals = errors.items;
  return true;
}

bool find_eigenpairs(context *ctx, const eigenproblem *problem, int wanted,
                     const arete_solver_options *options, eigenpairs *result,
                     arete_convergence *report) {
  const int64_t width = width_for(wanted), columns = columns_for(wanted, problem->is_indefinite);
  vector *all = NEW_ZEROED(ctx, vector, 3 * columns);
  double *matrices = NEW(ctx, double, 5 * columns * columns);
  search self = {problem,
                 wanted,
                 (int)width,
                 .values = NEW_ZEROED(ctx, double, width),
                 .errors = NEW(ctx, double, width),
                 .checked_values = NEW_ZEROED(ctx, double, width),
                 .active = NEW_ZEROED(ctx, bool, width)};
  for (int64_t i = 0; i < 3 * columns && !failed(ctx); i++)
    all[i] = new_vector_on(ctx, problem->on_device, problem->size, DOUBLE);
  if (all)
    self.sum = new_number(ctx, all[0], problem->halo);
  if (failed(ctx))
    return false;
  self.s = all;
  self.ks = all + columns;
  self.bs = all + 2 * columns;
  for (int64_t i = 0; i < 5; i++)
    self.matrix[i] = matrices + i * columns * columns;
  for (int64_t i = 0; i < width; i++)
    self.errors[i] = 1;
  RELEASE(ctx, report->check_iterations, report->check_residuals);
  *report = (arete_convergence){0};
  if (!iterate(ctx, &self, options, report))
    return false;
  *result = (eigenpairs){0, self.in_x, self.values, all, self.least, floor_of(&self)};
  while (result->found < min64(wanted, self.in_x) && self.values[result->found] > result->floor)
    result->found++;
  release_vectors(ctx, all + self.in_x, (size_t)(3 * columns - self.in_x));
  RELEASE(ctx, matrices, self.errors, self.checked_values, self.active);
  release_number(ctx, self.sum);
  for (int i = 0; i < self.in_x; i++)
    move_to_host(ctx, &all[i]);
  return !failed(ctx);
}

void release_eigenpairs(context *ctx, const eigenpairs *self) {
  release_vectors(ctx, self->vectors, (size_t)self->count);
  RELEASE(ctx, self->values, self->vectors);
}
