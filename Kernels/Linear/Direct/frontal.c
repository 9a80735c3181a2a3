/* A front sums its elements, or its children's updates, eliminates its pivots, and leaves the Schur
 * complement on its border as its own update.
 *
 * Threads begin with whole subtrees. The one that finishes a front's second child goes on with the
 * front, and offers its loops as tasks to those that have run out of subtrees. So no thread waits
 * for a level of the tree. Nothing depends on which thread does what. */
#include "Linear/Direct/frontal.h"
#include "Core/memory.h"

#include <string.h>

typedef struct factorization {
  context *ctx;
  const frontal_factor *factor;
  frontal_matrix_function *matrix;
  const void *source;
  double *done; /* operations */
} factorization;

/* A loop of a front with so many tiles of work, dealt out to tasks if that is worth it. With too
 * many waiting, OpenMP would run them all in place. */
#define FRONT_FOR(own, work, item, first, end, step) \
  FOR_IN_TASKS(tasks_for(own, work, divide_up((end) - (first), step)), item, first, end, step)
#define FOR_IN_TASKS(tasks, item, first, end, step)                                        \
  PRAGMA(omp taskloop default(shared) grainsize(1) if ((tasks) > 1))                       \
  for (size_t task = 0; task < (size_t)(tasks); task++)                                    \
    for (int item = (first) + (int)task * (step), jump = (tasks) * (step); (item) < (end); \
         (item) += jump)

static int tasks_for(const front *own, int64_t tiles, int64_t items) {
  enum { TILES_A_TASK = 24, TASKS_A_THREAD = 8 };
  const int64_t threads = omp_get_num_threads();
  return own->is_shared && threads > 1
             ? (int)max64(min64(min64(items, tiles / TILES_A_TASK), TASKS_A_THREAD * threads), 1)
             : 1;
}

/* The row of a node's first unknown. The border begins at a whole tile. */
static int32_t row_in(const frontal_factor *self, const front *own, int32_t place, int32_t *from) {
  const int components = self->given.components;
  if (place < own->first_pivot + own->pivots)
    return components * (place - own->first_pivot);
  for (int32_t count = own->border_count - *from; own->border[*from] != place && count > 1;) {
    const int32_t half = count / 2;
    *from += own->border[*from + half] <= place ? half : 0;
    count -= half;
  }
  return own->pivot_tiles * TILE + components * *from;
}

/* Where a row's entries begin: those of the pivots' columns, and those of the border's. */
typedef struct row_entries {
  double *start[2];
} row_entries;

static row_entries entries_of(const front *own, int32_t row) {
  const int32_t tile = row / TILE;
  return (row_entries){
      {factor_row(own, tile) + row % TILE,
       tile < own->pivot_tiles ? NULL : update_row(own, tile - own->pivot_tiles) + row % TILE}};
}

static inline double *entry_at(const front *own, row_entries row, int64_t column) {
  const int64_t past = column - (int64_t)own->pivot_tiles * TILE;
  return past < 0 ? row.start[0] + column * TILE : row.start[1] + past * TILE;
}

static void add_elements(const factorization *job, const front *own) {
  const frontal_factor *self = job->factor;
  const connectivity *elements = &self->given.elements;
  const int components = self->given.components;
  const int64_t most = components * divide_up(elements->stride, 8) * 8;
  double *matrix = NEW(job->ctx, double, most *most);
  uint64_t *rows = NEW(job->ctx, uint64_t, most);
  for (int32_t at = own->first; rows && at < own->end; at++) {
    const int32_t element = self->order[at], size = size_of_element(elements, element),
                  padded = (int32_t)divide_up(size, 8) * 8;
    job->matrix(job->source, element, components * padded, matrix);
    for (int k = 0; k < size; k++)
      rows[k] =
          (uint64_t)row_in(self, own, self->place_of[nodes_of(elements, element)[k]], &(int32_t){0})
              << 32 |
          (uint64_t)k;
    sort_words(rows, size);
    for (int k = components * size - 1; k >= 0; k--)
      rows[k] = rows[k / components] +
                (uint64_t)(k % components) * ((UINT64_C(1) << 32) + (uint64_t)padded);
    for (int i = 0; i < components * size; i++) {
      const row_entries row = entries_of(own, (int32_t)(rows[i] >> 32));
      const double *given = matrix + (int64_t)(rows[i] & INT32_MAX) * components * padded;
      for (int j = 0; j <= i; j++)
        *entry_at(own, row, (int64_t)(rows[j] >> 32)) += given[rows[j] & INT32_MAX];
    }
  }
  RELEASE(job->ctx, matrix, rows);
}

/* Rows that follow each other in both fronts, within one tile of each, are added together. */
static void add_update_tiles(const front *child, const int32_t *rows, int32_t count, int32_t tile,
                             const front *own) {
  const int32_t end = (int32_t)min64(count, (tile + 1) * (int64_t)TILE);
  for (int32_t i = tile * TILE, run = 1; i < end; i += run) {
    for (run = 1; i + run < end && rows[i + run] == rows[i] + run && rows[i + run] % TILE > 0;)
      run++;
    const row_entries row = entries_of(own, rows[i]);
    const double *given = update_row(child, tile) + i % TILE;
    for (int32_t j = 0; j < i + run; j++, given += TILE) {
      double *sum = entry_at(own, row, rows[j]);
#pragma omp simd
      for (int32_t k = 0; k < run; k++)
        sum[k] += given[k];
    }
  }
}

static void add_update(const factorization *job, front *child, const front *own) {
  const int components = job->factor->given.components;
  int32_t *rows = NEW(job->ctx, int32_t, (int64_t)components * child->border_count), from = 0;
  for (int32_t k = 0; rows && k < child->border_count; k++)
    for (int32_t axis = 0, row = row_in(job->factor, own, child->border[k], &from);
         axis < components; axis++)
      rows[components * k + axis] = row + axis;
  const int32_t tiles = rows ? child->border_tiles : 0;
  FRONT_FOR(own, tiles_in_triangle(tiles), k, 0, tiles, 1) {
    add_update_tiles(child, rows, components * child->border_count, tiles - 1 - k, own);
  }
  RELEASE(job->ctx, rows, child->update);
  child->update = NULL;
}

/* Two rows share what they read of the panel, but few rows are better spread one by one. */
static void eliminate_panel(context *ctx, const front *own, tile_range panel, int columns) {
  const front_loops *loops = ISA_CALL(ctx, frontal_loops);
  const int tiles = own->pivot_tiles + own->border_tiles,
            step = own->is_shared && tiles - panel.first < 8 * omp_get_num_threads() ? 1 : 2;
  const int64_t below = (int64_t)(tiles - panel.end) * PANEL;
  /* Unless threads would wait for the panel's own rows, the others catch up while in the cache. */
  const int ahead = own->is_shared ? tiles : panel.end;
  FRONT_FOR(own, below * panel.first, row, panel.first, ahead, step) {
    /* Only the calling thread hears of a stop, and this front may be another's. */
    if (panel.first <= PANEL || keep_going(ctx, 0))
      loops->catch_up(own, tiles_from(row, ahead, step), panel);
  }
  loops->eliminate(own, panel, panel, columns);
  FRONT_FOR(own, below * PANEL, row, panel.end, tiles, step) {
    if (row >= ahead)
      loops->catch_up(own, tiles_from(row, tiles, step), panel);
    loops->eliminate(own, tiles_from(row, tiles, step), panel, columns);
  }
}

static void factorize_front(const void *given, front *own) {
  const factorization *job = given;
  context *ctx = job->ctx;
  const front_loops *loops = ISA_CALL(ctx, frontal_loops);
  const int columns = job->factor->given.components * own->pivots,
            tiles = own->pivot_tiles + own->border_tiles;
  if (!(own->update = NEW(ctx, double, TILE_AREA *tiles_in_triangle(own->border_tiles))))
    return;
  FRONT_FOR(own, tiles_in_triangle(tiles), row, 0, tiles, 1) {
    memset(factor_row(own, row), 0,
           sizeof(double[TILE_AREA]) * (size_t)min64(row + 1, own->pivot_tiles));
    if (row < own->border_tiles)
      memset(update_row(own, row), 0, sizeof(double[TILE_AREA]) * (size_t)(row + 1));
  }
  if (own->child[0] < 0)
    add_elements(job, own);
  double operations = own->operations, done = 0;
  for (int k = 0; k < 2 && own->child[0] >= 0; k++) {
    add_update(job, &job->factor->fronts[own->child[k]], own);
    operations -= job->factor->fronts[own->child[k]].operations;
  }
#pragma omp atomic capture
  done = *job->done += operations;
  done = (done - operations) / job->factor->operations;
  for (int first = 0; first < own->pivot_tiles && keep_going(ctx, done); first += PANEL)
    eliminate_panel(ctx, own, tiles_from(first, own->pivot_tiles, PANEL), columns);
  const int blocks = (int)tiles_in_triangle(divide_up(own->border_tiles, PANEL));
  FRONT_FOR(own, tiles_in_triangle(own->border_tiles) * own->pivot_tiles, k, 0, blocks, 1) {
    const int64_t row = (int64_t)((sqrt(8.0 * k + 1) - 1) / 2);
    if (own->pivot_tiles > PANEL ? keep_going(ctx, done) : !failed(ctx))
      loops->update(own, tiles_from(row * PANEL, own->border_tiles, PANEL),
                    tiles_from((k - tiles_in_triangle(row)) * PANEL, own->border_tiles, PANEL),
                    columns);
  }
}

/* A subtree's fronts follow each other, up to its root. */
static int32_t first_below(const frontal_factor *self, int32_t root) {
  while (self->fronts[root].child[0] >= 0)
    root = self->fronts[root].child[0];
  return root;
}

typedef void front_step(const void *job, front *own);

/* Children first. */
static void climb_tree(context *ctx, const frontal_factor *self, front_step *step,
                       const void *job) {
#pragma omp parallel num_threads(team_size(ctx))
#pragma omp for schedule(dynamic)
  for (int32_t k = 0; k < self->subtree_count; k++) {
    const int32_t root = self->subtrees[k];
    for (int32_t i = first_below(self, root); i <= root; i++)
      step(job, &self->fronts[i]);
    for (int32_t at = self->fronts[root].parent;
         at >= 0 && __atomic_fetch_add(&self->fronts[at].arrivals, 1, __ATOMIC_ACQ_REL) % 2;
         at = self->fronts[at].parent)
      step(job, &self->fronts[at]);
  }
}

/* Parents first. */
static void descend_from(const frontal_factor *self, int32_t at, front_step *step,
                         const void *job) {
  for (; self->fronts[at].is_shared; at = self->fronts[at].child[1]) {
    step(job, &self->fronts[at]);
#pragma omp task
    descend_from(self, self->fronts[at].child[0], step, job);
  }
  for (const int32_t first = first_below(self, at); at >= first; at--)
    step(job, &self->fronts[at]);
}

static bool allocate_factors(context *ctx, frontal_factor *self) {
  for (int pass = 0; pass < 2; pass++) {
    int64_t tiles = 0, rows = 0;
    for (front *own = self->fronts; own < self->fronts + self->front_count; own++) {
      own->factor = pass ? self->factors + tiles * TILE_AREA : NULL;
      own->work = pass ? self->work + rows * TILE : NULL;
      tiles += tiles_before_row(own, own->pivot_tiles + own->border_tiles);
      rows += own->pivot_tiles + own->border_tiles;
    }
    if (!pass && !((self->factors = NEW(ctx, double, tiles *TILE_AREA)) &&
                   (self->work = NEW(ctx, double, rows *TILE))))
      return false;
  }
  return true;
}

bool factorize_fronts(context *ctx, frontal_factor *self, frontal_matrix_function *matrix,
                      const void *source) {
  const factorization job = {ctx, self, matrix, source, &(double){0}};
  if (!self->work && !allocate_factors(ctx, self))
    return false;
  climb_tree(ctx, self, factorize_front, &job);
  release(ctx, self->fronts[self->front_count - 1].update);
  return !failed(ctx);
}

/* The pivots' triangle is solved in blocks of so many tiles. Threads share what lies beside each.
 */
enum { BLOCK = 12 };

typedef struct substitution {
  const frontal_factor *factor;
  const front_loops *loops;
  const double *b;
  double *x;
} substitution;

static void substitute_forward(const void *given_job, front *own) {
  const substitution *job = given_job;
  const frontal_factor *self = job->factor;
  const int64_t components = self->given.components, tiles = own->pivot_tiles + own->border_tiles;
  memset(own->work, 0, sizeof(double[TILE]) * (size_t)tiles);
  for (int64_t k = 0; k < own->pivots; k++)
    for (int axis = 0; axis < components; axis++)
      own->work[components * k + axis] =
          job->b[components * self->node_at[own->first_pivot + k] + axis];
  for (int side = 0; side < 2 && own->child[0] >= 0; side++) {
    const front *child = &self->fronts[own->child[side]];
    const double *given = child->work + (int64_t)child->pivot_tiles * TILE;
    for (int32_t k = 0, from = 0; k < child->border_count; k++)
      for (int32_t axis = 0, row = row_in(self, own, child->border[k], &from); axis < components;
           axis++)
        own->work[row + axis] += given[components * k + axis];
  }
  for (int first = 0; first < own->pivot_tiles; first += BLOCK) {
    const tile_range block = tiles_from(first, own->pivot_tiles, BLOCK);
    for (int row = block.first; row < block.end; row++)
      job->loops->forward(own, row, block);
    FRONT_FOR(own, (tiles - block.end) * (block.end - block.first) / 2, row, block.end, (int)tiles,
              1) {
      job->loops->forward(own, row, block);
    }
  }
}

static void substitute_backward(const void *given_job, front *own) {
  const substitution *job = given_job;
  const frontal_factor *self = job->factor;
  const int64_t components = self->given.components;
  double *known = own->work + (int64_t)own->pivot_tiles * TILE, *x = job->x;
  for (int64_t k = 0; k < own->border_count; k++)
    for (int axis = 0; axis < components; axis++)
      known[components * k + axis] = x[components * self->node_at[own->border[k]] + axis];
  for (tile_range solved = {own->pivot_tiles, own->pivot_tiles + own->border_tiles};
       solved.first > 0;) {
    FRONT_FOR(own, (int64_t)solved.first * (solved.end - solved.first) / 2, column, 0, solved.first,
              1) {
      job->loops->backward(own, column, solved);
    }
    solved = (tile_range){(int)max64(solved.first - BLOCK, 0), solved.first};
    for (int column = solved.end - 1; column >= solved.first; column--)
      job->loops->backward(own, column, (tile_range){column, solved.end});
  }
  for (int64_t k = 0; k < own->pivots; k++)
    for (int axis = 0; axis < components; axis++)
      x[components * self->node_at[own->first_pivot + k] + axis] = own->work[components * k + axis];
}

static void solve(context *ctx, const void *factor, vector b, vector x) {
  const frontal_factor *self = factor;
  const substitution job = {self, ISA_CALL(ctx, frontal_loops), b.data, x.data};
  climb_tree(ctx, self, substitute_forward, &job);
  vector_zero(ctx, x);
#pragma omp parallel num_threads(team_size(ctx))
#pragma omp single
  descend_from(self, self->front_count - 1, substitute_backward, &job);
}

linear_map frontal_solver(const frontal_factor *self) { return (linear_map){solve, self}; }
