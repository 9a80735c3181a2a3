#include "Linear/Direct/direct.h"
#include "Core/memory.h"
#include "Linear/Vectors/placement.h"

#ifdef ARETE_CHOLMOD
#include <cholmod.h>

static const char remedy[] = "Set Solver to Automatic.";
/* For OpenBLAS's threads and its buffer, which it asks for until it gets it. */
static const double working_bytes = 4e8;

/* Present if the system's BLAS is OpenBLAS. */
int openblas_get_num_threads(void) __attribute__((weak));
void openblas_set_num_threads(int threads) __attribute__((weak));

typedef struct thread_settings {
  int openmp_levels, blas_threads;
} thread_settings;

/* Returns the settings from before. */
static thread_settings exchange_settings(thread_settings wanted) {
  const thread_settings before = {omp_get_max_active_levels(),
                                  openblas_get_num_threads ? openblas_get_num_threads() : 1};
  omp_set_max_active_levels(wanted.openmp_levels);
  if (openblas_set_num_threads)
    openblas_set_num_threads(wanted.blas_threads);
  return before;
}

struct direct_factor {
  cholmod_common common;
  cholmod_factor *factor;
  cholmod_dense *b, *x, *work[2];
};

bool require_direct_solver(context *ctx) { return !failed(ctx); }

static bool check_status(context *ctx, const direct_factor *self) {
  const int status = self->common.status;
  if (status == CHOLMOD_NOT_POSDEF)
    return refuse(ctx, "The direct solver found the matrix singular. %s", remedy);
  return status >= CHOLMOD_OK ||
         fail(ctx, ARETE_TOO_LARGE, "Out of memory in the direct solver. %s", remedy);
}

/* Through triplets, since CHOLMOD wants sorted columns without repeats. */
static cholmod_sparse *lower_triangle(const csr *a, cholmod_common *common) {
  cholmod_triplet *entries =
      cholmod_l_allocate_triplet(a->rows, a->rows, a->start[a->rows], -1, CHOLMOD_REAL, common);
  if (!entries)
    return NULL;
  for (int32_t row = 0; row < a->rows; row++)
    for (int64_t at = a->start[row]; at < a->start[row + 1]; at++)
      if (a->column[at] <= row) {
        ((SuiteSparse_long *)entries->i)[entries->nnz] = row;
        ((SuiteSparse_long *)entries->j)[entries->nnz] = a->column[at];
        ((double *)entries->x)[entries->nnz++] = a->value[at];
      }
  cholmod_sparse *matrix = cholmod_l_triplet_to_sparse(entries, 0, common);
  cholmod_l_free_triplet(&entries, common);
  return matrix;
}

static bool factorize(context *ctx, direct_factor *self, cholmod_sparse *matrix, int sides) {
  self->factor = matrix ? cholmod_l_analyze(matrix, &self->common) : NULL;
  if (!check_status(ctx, self) ||
      !require_memory(ctx, 16 * self->common.lnz + working_bytes, remedy) ||
      !keep_going(ctx, 0.3) || !matrix)
    return false;
  /* The factorization cannot be stopped, so it must not take hours. */
  if (self->common.fl > 2e13)
    return fail(ctx, ARETE_TOO_LARGE, "The direct solver would need %.0e operations. %s",
                self->common.fl, remedy);
  /* CHOLMOD's own loops ask for four threads, whatever it is told. Its work is in the BLAS. */
  const thread_settings before = exchange_settings((thread_settings){0, team_size(ctx)});
  cholmod_l_factorize(matrix, self->factor, &self->common);
  exchange_settings(before);
  if (!check_status(ctx, self))
    return false;
  self->b = cholmod_l_zeros(matrix->nrow, sides, CHOLMOD_REAL, &self->common);
  return check_status(ctx, self);
}

static void free_factor(void *factor) {
  direct_factor *self = factor;
  cholmod_l_free_factor(&self->factor, &self->common);
  cholmod_dense *dense[] = {self->b, self->x, self->work[0], self->work[1]};
  for (size_t i = 0; i < 4; i++)
    cholmod_l_free_dense(&dense[i], &self->common);
  cholmod_l_finish(&self->common);
}

direct_factor *factorize_directly(context *ctx, const csr *a) {
  direct_factor *self = NEW_ZEROED(ctx, direct_factor, 1);
  if (!self)
    return NULL;
  cholmod_l_start(&self->common);
  set_finalizer(self, free_factor);
  self->common.print = 0;
  /* METIS costs more than it saves on meshes, and keeps global state. */
  self->common.nmethods = 1;
  self->common.method[0].ordering = CHOLMOD_AMD;
  cholmod_sparse *matrix = lower_triangle(a, &self->common);
  const bool done = factorize(ctx, self, matrix, a->sides);
  cholmod_l_free_sparse(&matrix, &self->common);

  return done ? self : NULL;
}

/* Our sides are interleaved; CHOLMOD's stand one after the other. */
static void substitute(context *ctx, const void *factor, vector b, vector x) {
  direct_factor *self = (direct_factor *)factor;
  const int64_t rows = (int64_t)self->b->nrow, sides = (int64_t)self->b->ncol;
  for (int64_t i = 0; i < b.size; i++)
    ((double *)self->b->x)[i % sides * rows + i / sides] = read_entry(b, i);
  /* On one thread, so that one factor always gives the same bits. */
  const thread_settings before = exchange_settings((thread_settings){0, 1});
  cholmod_l_solve2(CHOLMOD_A, self->factor, self->b, NULL, &self->x, NULL, &self->work[0],
                   &self->work[1], &self->common);
  exchange_settings(before);
  if (!check_status(ctx, self))
    return;
  for (int64_t i = 0; i < x.size; i++)
    write_entry(x, i, ((const double *)self->x->x)[i % sides * rows + i / sides]);
}

static void solve(context *ctx, const void *factor, vector b, vector x) {
  apply_on_host(ctx, (linear_map){substitute, factor}, b, x);
}

linear_map direct_solver(const direct_factor *self) { return (linear_map){solve, self}; }

#else

bool require_direct_solver(context *ctx) {
  return fail(ctx, ARETE_UNAVAILABLE,
              "This build has no direct solver. Set Solver to Automatic, or install CHOLMOD "
              "(libsuitesparse-dev) and build again.");
}

direct_factor *factorize_directly(context *ctx, const csr *a) {
  (void)a;
  require_direct_solver(ctx);
  return NULL;
}

linear_map direct_solver(const direct_factor *self) { return (linear_map){NULL, self}; }

#endif

direct_factor *factorize_blocks_directly(context *ctx, const block_csr *a) {
  const int64_t components = a->components, *start = a->blocks.start;
  csr plain = {0};
  if (!begin_csr(ctx, &plain, a->components * a->blocks.rows, a->components * a->blocks.rows))
    return NULL;
  for (int64_t row = 0; row < plain.rows; row++)
    plain.start[row] = components * (start[row / components + 1] - start[row / components]);
  if (!finish_csr_lengths(ctx, &plain))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < plain.rows; row++)
    for (int64_t k = 0, at = plain.start[row]; at < plain.start[row + 1]; k++, at++) {
      const int64_t entry = start[row / components] + k / components;
      const double value = block_at(a, entry)[row % components * components + k % components];
      plain.column[at] = (int32_t)(components * a->blocks.column[entry] + k % components);
      plain.value[at] = plain.column[at] == row && value == 0 ? 1 : value;
    }
  direct_factor *factor = factorize_directly(ctx, &plain);
  release_csr(ctx, &plain);
  return factor;
}
