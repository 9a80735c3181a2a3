/* A patch's matrix is the whole one's rows and columns for the patch's nodes, so the patches
 * overlap by their rims. There their corrections are averaged. */
#include "Fem/Meshes/Feast/patch_smoother.h"
#include "Linear/Multigrid/banded.h"

/* Without it the rims overshoot, and the iterations grow with the level. */
static const double damping = 0.85;

typedef struct patch_smoother {
  patched_level given;
  const multigrid_level *level;
  banded shape;
  precision precision;
  int64_t count, cells; /* patches, and cells along a side */
  int32_t *node;        /* [patch][j][i] */
  char *bands, *work;   /* for each component and patch, and for each of `threads` */
  int threads;
  /* Of each patch's rim, counter-clockwise. */
  float *rim_share;
  double *rim_values;
  device_grids copies[2];
  vector staged; /* if they are used */
} patch_smoother;

typedef struct place {
  int64_t i, j;
} place;

static int32_t *node_in(const patch_smoother *self, int64_t patch, place at) {
  return self->node + (patch * (self->cells + 1) + at.j) * (self->cells + 1) + at.i;
}

static place on_rim(const patch_smoother *self, int64_t step) {
  const int64_t n = self->cells, k = step % n;
  return (place[]){{k, 0}, {n, k}, {n - k, n}, {0, n - k}}[step / n % 4];
}

/* Children follow Morton's order. */
static place cell_place(int64_t child) {
  place at = {0, 0};
  for (int bit = 0; child >> 2 * bit; bit++) {
    at.i |= (child >> 2 * bit & 1) << bit;
    at.j |= (child >> (2 * bit + 1) & 1) << bit;
  }
  return at;
}

static banded matrix_of(const patch_smoother *self, int64_t patch, int component) {
  const int64_t bytes = pyramid_size(self->shape.level) * (int64_t)bytes_of(self->precision);
  banded own = self->shape;
  own.bands = self->bands + (component * self->count + patch) * BAND_COUNT * bytes;
  own.work = self->work + omp_get_thread_num() * divide_up(3 * bytes, 64) * 64;
  return own;
}

static vector band_in(const patch_smoother *self, int64_t patch, int component, band which) {
  const int64_t size = grid_size(self->shape.level);
  return (vector){(char *)matrix_of(self, patch, component).bands +
                      which * size * (int64_t)bytes_of(self->precision),
                  size, self->precision, NULL};
}

static void assemble_patch(const patch_smoother *self, int64_t patch, vector diagonal) {
  static const place corner[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
  static const struct {
    int from, to;
    band which;
  } couplings[6] = {{0, 1, EAST},  {3, 2, EAST},       {0, 3, NORTH},
                    {1, 2, NORTH}, {0, 2, NORTH_EAST}, {1, 3, NORTH_WEST}};
  const element_matrices source = self->given.matrices;
  vector bands[2][BAND_COUNT];
  for (int k = 0; k < 2 * BAND_COUNT; k++)
    bands[k % 2][k / 2] = band_in(self, patch, k % 2, (band)(k / 2));
  for (int64_t child = 0; child < self->cells * self->cells; child++) {
    const int32_t index = (int32_t)(patch * self->cells * self->cells + child),
                  *node = nodes_of(&source.elements, index);
    const place cell = cell_place(child);
    double blocks[4][4][2][2];
    int64_t at[4];
    source.compute(source.self, index, &blocks[0][0][0][0]);
    for (int k = 0; k < 4; k++) {
      *node_in(self, patch, (place){cell.i + corner[k].i, cell.j + corner[k].j}) = node[k];
      at[k] = grid_place(self->shape.level, cell.i + corner[k].i, cell.j + corner[k].j);
      for (int c = 0; c < 2; c++)
        write_entry(bands[c][CENTRE], at[k],
                    source.constraints->axes[node[k]] >> c & 1
                        ? 0
                        : read_entry(diagonal, 2 * (int64_t)node[k] + c));
    }
    for (int k = 0; k < 12; k++) {
      const int c = k % 2, from = couplings[k / 2].from, to = couplings[k / 2].to;
      const vector target = bands[c][couplings[k / 2].which];
      if (!((source.constraints->axes[node[from]] | source.constraints->axes[node[to]]) >> c & 1))
        write_entry(target, at[from], read_entry(target, at[from]) + blocks[from][to][c][c]);
    }
  }
}

/* Adds a rim's couplings to `sums`, or reads them back. Every edge of a rim has one end that is new
 * on this level, and is known by that end and by which of its two edges it is. */
static void exchange_rim(const patch_smoother *self, int64_t patch, int component, bool read_back,
                         double *sums) {
  for (int64_t step = 0; step < 4 * self->cells; step++) {
    const place a = on_rim(self, step), b = on_rim(self, step + 1);
    const mesh_level *mesh = self->given.mesh;
    const int32_t before = *node_in(self, patch, on_rim(self, (step | 1) - 1)),
                  middle = *node_in(self, patch, on_rim(self, step | 1)),
                  after = *node_in(self, patch, on_rim(self, (step | 1) + 1));
    const bool rises = is_shared(nodes_in(mesh->halo), middle)
                           ? key_of_node(mesh, before) < key_of_node(mesh, after)
                           : before < after;
    double *sum = &sums[2 * (int64_t)middle + (rises == step % 2)];
    const vector couplings = band_in(self, patch, component, a.j == b.j ? EAST : NORTH);
    const int64_t at = grid_place(self->shape.level, min64(a.i, b.i), min64(a.j, b.j));
    if (read_back)
      write_entry(couplings, at, *sum);
    else
      *sum += read_entry(couplings, at);
  }
}

static void join_rims(context *ctx, const patch_smoother *self, vector sums) {
  const int64_t rim = 4 * self->cells;
  double *at = sums.data;
  for (int component = 0; component < 2; component++) {
    vector_zero(ctx, sums);
    for (int64_t patch = 0; patch < self->count; patch++)
      exchange_rim(self, patch, component, false, at);
    sum_shared(ctx, self->level->halo, sums);
    for (int64_t patch = 0; patch < self->count; patch++)
      exchange_rim(self, patch, component, true, at);
  }
  vector_zero(ctx, sums);
  for (int64_t k = 0; k < self->count * rim; k++)
    at[2 * (int64_t)*node_in(self, k / rim, on_rim(self, k % rim))]++;
  sum_shared(ctx, self->level->halo, sums);
  for (int64_t k = 0; k < self->count * rim; k++)
    self->rim_share[k] =
        (float)(1 / at[2 * (int64_t)*node_in(self, k / rim, on_rim(self, k % rim))]);
}

/* One sweep's equations for one component. `product` is NULL where x is zero. */
typedef struct defect {
  int component;
  const double *b, *product;
  double *x;
} defect;

/* Both work on the patch's grid, which begins at `first` in `values`. */
static void load_patch(const patch_smoother *self, const defect *own, int64_t patch, vector values,
                       int64_t first) {
  for (int64_t j = 0; j <= self->cells; j++) {
    const int32_t *node = node_in(self, patch, (place){0, j});
    for (int64_t i = 0, at = first + grid_place(self->shape.level, 0, j); i <= self->cells;
         i++, at++) {
      const int64_t unknown = 2 * (int64_t)node[i] + own->component;
      write_entry(values, at,
                  damping * (own->b[unknown] - (own->product ? own->product[unknown] : 0)));
    }
  }
}

static void correct_patch(const patch_smoother *self, const defect *own, int64_t patch,
                          vector values, int64_t first) {
  const int64_t n = self->cells;
  for (int64_t j = 1; j < n; j++) {
    const int32_t *node = node_in(self, patch, (place){0, j});
    for (int64_t i = 1, at = first + grid_place(self->shape.level, 1, j); i < n; i++, at++)
      own->x[2 * (int64_t)node[i] + own->component] += read_entry(values, at);
  }
  for (int64_t step = 0; step < 4 * n; step++) {
    const place at = on_rim(self, step);
    self->rim_values[4 * n * patch + step] =
        read_entry(values, first + grid_place(self->shape.level, at.i, at.j));
  }
}

static void solve_on_host(context *ctx, const patch_smoother *self, const defect *own) {
#pragma omp parallel for schedule(guided) num_threads(team_within(ctx, self->threads))
  for (int64_t patch = 0; patch < self->count; patch++) {
    const banded matrix = matrix_of(self, patch, own->component);
    const vector work = {.data = matrix.work, .precision = self->precision};
    load_patch(self, own, patch, work, 0);
    PRECISION_CALL(ctx, self->precision, cycle_banded)(&matrix);
    correct_patch(self, own, patch, work, grid_size(matrix.level));
  }
}

static void solve_on_device(context *ctx, const patch_smoother *self, const defect *own) {
  const device_grids *grids = &self->copies[own->component];
  const vector there = {NULL, self->staged.size, self->precision, grids->values};
  const int64_t size = grid_size(self->shape.level);
  PARALLEL_FOR(ctx)
  for (int64_t patch = 0; patch < self->count; patch++)
    load_patch(self, own, patch, self->staged, patch * size);
  transfer_vector(ctx, self->staged, there);
  ctx->device->linear[self->precision]->cycle_grids(ctx, grids);
  transfer_vector(ctx, there, self->staged);
  PARALLEL_FOR(ctx)
  for (int64_t patch = 0; patch < self->count; patch++)
    correct_patch(self, own, patch, self->staged, patch * size);
}

static void upload_patches(context *ctx, patch_smoother *self) {
  const int64_t pyramids = self->count * pyramid_size(self->shape.level);
  self->staged = new_vector(ctx, self->count * grid_size(self->shape.level), self->precision);
  self->copies[0] =
      (device_grids){self->shape, self->count, NULL,
                     new_vector_on(ctx, true, 3 * pyramids, self->precision).device,
                     device_allocate(ctx, self->staged.size, bytes_of(self->precision))};
  self->copies[1] = self->copies[0];
  for (int component = 0; component < 2; component++)
    self->copies[component].bands = uploaded(ctx, matrix_of(self, 0, component).bands,
                                             BAND_COUNT * pyramids, bytes_of(self->precision));
}

static void sweep_patches(context *ctx, const void *smoother, vector b, vector x, bool from_zero,
                          bool backward) {
  (void)backward;
  const patch_smoother *self = smoother;
  const int64_t rim = 4 * self->cells;
  if (from_zero)
    vector_zero(ctx, x);
  for (int component = 0; component < 2; component++, from_zero = false) {
    if (!from_zero)
      apply_and_sum(ctx, self->level->matrix, self->level->halo, x, self->level->product);
    const defect own = {component, b.data, from_zero ? NULL : self->level->product.data, x.data};
    (self->staged.data ? solve_on_device : solve_on_host)(ctx, self, &own);
    clear_copies(ctx, self->level->halo, x);
    for (int64_t patch = 0, k = 0; patch < self->count; patch++)
      for (int64_t at = 0; at < rim; at++, k++)
        ((double *)x.data)[2 * (int64_t)*node_in(self, patch, on_rim(self, at)) + component] +=
            self->rim_share[k] * self->rim_values[k];
    sum_shared(ctx, self->level->halo, x);
    clear_constrained(ctx, self->given.constraints, x);
  }
}

void release_patch_smoother(context *ctx, patch_smoother *self) {
  if (self)
    RELEASE(ctx, self->node, self->bands, self->work, self->rim_share, self->rim_values,
            self->staged.data, self->copies[0].work, self->copies[0].values, self->copies[0].bands,
            self->copies[1].bands, self);
}

patch_smoother *new_patch_smoother(context *ctx, const patched_level *patches,
                                   const multigrid_options *options, multigrid_level *level) {
  const int halvings = patches->halvings;
  const bool lines = options->smoother == ARETE_SMOOTHER_ADI_TRIGS;
  const precision kind = options->patch_precision;
  const int64_t count = patches->patch_count, cells = INT64_C(1) << halvings;
  const int threads = (int)max64(min64(ctx->threads, count), 1);
  patch_smoother *self = NEW(ctx, patch_smoother, 1);
  if (!self)
    return NULL;
  *self = (patch_smoother){
      .given = *patches,
      .level = level,
      .shape = {.level = halvings,
                .lines = lines,
                .steps = options->smoothing_steps > 0 ? options->smoothing_steps
                         : lines                      ? 2
                                                      : 4},
      .precision = kind,
      .count = count,
      .cells = cells,
      .node = NEW(ctx, int32_t, count * (cells + 1) * (cells + 1)),
      .bands =
          allocate_filled(ctx, 2 * count * BAND_COUNT * pyramid_size(halvings), bytes_of(kind), 0),
      .work = allocate_filled(ctx, threads * (3 * pyramid_size(halvings) + 16), bytes_of(kind), 0),
      .threads = threads,
      .rim_share = NEW(ctx, float, 4 * cells * count),
      .rim_values = NEW(ctx, double, 4 * cells * count)};
  if (failed(ctx))
    return NULL;
#pragma omp parallel for schedule(guided) num_threads(team_within(ctx, threads))
  for (int64_t patch = 0; patch < count; patch++)
    if (keep_going(ctx, 0))
      assemble_patch(self, patch, level->inverse_diagonal);
  if (failed(ctx))
    return NULL;
  join_rims(ctx, self, level->inverse_diagonal);
#pragma omp parallel for schedule(guided) num_threads(team_within(ctx, threads))
  for (int64_t k = 0; k < 2 * count; k++) {
    const banded own = matrix_of(self, k / 2, (int)(k % 2));
    PRECISION_CALL(ctx, kind, coarsen_banded)(&own);
  }
  if (ctx->device && level->size >= FEWEST_DEVICE_UNKNOWNS)
    upload_patches(ctx, self);
  release_vector(ctx, level->inverse_diagonal);
  level->inverse_diagonal = (vector){0};
  level->sweep = (sweep){sweep_patches, self, false};
  level->smoothing_steps = 1;
  return keep_going(ctx, 0.5) ? self : NULL;
}
