#include "Core/grouping.h"
#include "Linear/Krylov/jacobi.h"
#include "Linear/Multigrid/aggregation.h"

/* A larger share makes small aggregates, whose coarse matrices fill in. */
static const double strong_share = 0.04;
static const double jacobi_damping = 1.7; /* over the largest eigenvalue */

static double block_norm(const block_csr *a, int64_t entry) {
  double sum = 0;
  for (int k = 0; k < a->components * a->components; k++)
    sum += block_at(a, entry)[k] * block_at(a, entry)[k];
  return sqrt(sum);
}

/* Couplings are measured against both diagonals, so that soft and stiff parts stay apart. */
static int32_t *aggregate_nodes(context *ctx, const block_csr *a, int rows_per_node,
                                int32_t *count) {
  const csr *blocks = &a->blocks;
  const int32_t nodes = blocks->rows / rows_per_node;
  csr graph = {0};
  double *scale = NEW(ctx, double, blocks->rows);
  if (!scale || !begin_csr(ctx, &graph, nodes, nodes))
    return NULL;
  FOR_EACH_ITEM (ctx, nodes, node)
    graph.start[node] =
        blocks->start[(node + 1) * rows_per_node] - blocks->start[node * rows_per_node];
  if (!finish_csr_lengths(ctx, &graph))
    return NULL;
  FOR_EACH_ITEM (ctx, blocks->rows, row) {
    const double own = block_norm(a, blocks->start[row]);
    scale[row] = own > 0 ? 1 / sqrt(own) : 0;
  }
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < blocks->rows; row++)
    for (int64_t at = blocks->start[row]; at < blocks->start[row + 1]; at++) {
      graph.column[at] = blocks->column[at] / rows_per_node;
      graph.value[at] = graph.column[at] == row / rows_per_node
                            ? 0
                            : -block_norm(a, at) * scale[row] * scale[blocks->column[at]];
    }
  /* In one span: borders in a solid cost iterations, and seeding is nothing beside the blocks. */
  int32_t *aggregate = aggregate_rows(ctx, &graph, strong_share, INT32_MAX, count);
  release_csr(ctx, &graph);
  release(ctx, scale);
  return aggregate;
}

/* The modes on one aggregate's nodes. */
typedef struct local_modes {
  double *values;
  const int32_t *nodes;
  int64_t node_count, unknowns_per_node, count;
} local_modes;

static double *modes_at(const local_modes *self, int64_t node, int64_t unknown) {
  return self->values + (self->nodes[node] * self->unknowns_per_node + unknown) * self->count;
}

static double dot_modes(const local_modes *self, int a, int b) {
  double sum = 0;
  for (int64_t node = 0; node < self->node_count; node++)
    for (int64_t k = 0; k < self->unknowns_per_node; k++)
      sum += modes_at(self, node, k)[a] * modes_at(self, node, k)[b];
  return sum;
}

static void combine_modes(const local_modes *self, double factor, int source, double keep,
                          int target) {
  for (int64_t node = 0; node < self->node_count; node++)
    for (int64_t k = 0; k < self->unknowns_per_node; k++) {
      double *at = modes_at(self, node, k);
      at[target] = keep * at[target] + factor * at[source];
    }
}

/* Gram-Schmidt, twice over. A mode that depends on the others becomes zero. */
static void orthonormalise(const local_modes *self, double *coefficients) {
  for (int mode = 0; mode < self->count; mode++) {
    const double before = dot_modes(self, mode, mode);
    for (int step = 0; step < 2 * mode; step++) {
      const double share = dot_modes(self, step % mode, mode);
      coefficients[step % mode * self->count + mode] += share;
      combine_modes(self, -share, step % mode, 1, mode);
    }
    const double after = dot_modes(self, mode, mode),
                 length = after > 1e-22 * before ? sqrt(after) : 0;
    coefficients[mode * self->count + mode] = length;
    combine_modes(self, 0, mode, length > 0 ? 1 / length : 0, mode);
  }
}

static bool tentative_prolongation(context *ctx, const block_csr *a, const smooth_modes *modes,
                                   const int32_t *aggregate, int32_t count, block_csr *p) {
  const int64_t components = a->components;
  *p = (block_csr){.components = a->components};
  if (!begin_csr(ctx, &p->blocks, a->blocks.rows, 2 * count))
    return false;
  FOR_EACH_ITEM (ctx, a->blocks.rows, row)
    p->blocks.start[row] = aggregate[row / modes->rows_per_node] == UNASSIGNED ? 0 : 2;
  if (!finish_block_lengths(ctx, p))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->blocks.rows; row++)
    for (int64_t half = 0, at = p->blocks.start[row]; at < p->blocks.start[row + 1]; half++, at++) {
      p->blocks.column[at] = 2 * aggregate[row / modes->rows_per_node] + (int32_t)half;
      for (int64_t k = 0; k < components * components; k++)
        block_at(p, at)[k] =
            modes->values[((row * components + k / components) * 2 + half) * components +
                          k % components];
    }
  return true;
}

/* One damped Jacobi step. `p` holds A times the tentative prolongation, whose sparsity it contains.
 */
static void smooth_row(vector inverse_diagonal, const block_csr *tentative, double damping,
                       int32_t row, const block_csr *p) {
  const int components = p->components;
  for (int i = 0; i < components; i++) {
    const double gain = -damping * read_entry(inverse_diagonal, (int64_t)components * row + i);
    for (int64_t at = p->blocks.start[row]; at < p->blocks.start[row + 1]; at++)
      for (int j = 0; j < components; j++)
        block_at(p, at)[i * components + j] *= gain;
  }
  for (int64_t own = tentative->blocks.start[row]; own < tentative->blocks.start[row + 1]; own++)
    for (int64_t at = p->blocks.start[row]; at < p->blocks.start[row + 1]; at++)
      for (int k = 0;
           p->blocks.column[at] == tentative->blocks.column[own] && k < components * components;
           k++)
        block_at(p, at)[k] += block_at(tentative, own)[k];
}

bool aggregate_blocks(context *ctx, const block_csr *a, double largest_eigenvalue,
                      smooth_modes *modes, halo **shared, block_csr *prolongation) {
  const int64_t mode_count = 2 * (int64_t)a->components;
  int32_t count = 0, *aggregate = aggregate_nodes(ctx, a, modes->rows_per_node, &count);
  double *coarse = NEW_ZEROED(ctx, double, count *mode_count *mode_count);
  groups members = {0};
  block_csr tentative = {0};
  if (!aggregate || !coarse ||
      !group_by_key(ctx, aggregate, a->blocks.rows / modes->rows_per_node, count, &members))
    return false;
  FOR_EACH_ITEM (ctx, (int64_t)a->components * a->blocks.rows, i)
    for (int mode = 0; !(diagonal_entry(a, i) > 0) && mode < mode_count; mode++)
      modes->values[i * mode_count + mode] = 0;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < count; node++)
    orthonormalise(&(local_modes){modes->values, members.items + members.start[node],
                                  members.start[node + 1] - members.start[node],
                                  (int64_t)modes->rows_per_node * a->components, mode_count},
                   coarse + node * mode_count * mode_count);
  known_columns columns = {.own_count = 2 * count};
  const vector inverse_diagonal = inverse_point_diagonal_of(ctx, a, DOUBLE);
  sum_shared(ctx, *shared, inverse_diagonal);
  if (!tentative_prolongation(ctx, a, modes, aggregate, count, &tentative) ||
      !sum_shared_rows(ctx, *shared, &columns, &tentative) ||
      !multiply_block_matrices(ctx, a, &tentative, false, prolongation) ||
      !sum_shared_rows(ctx, *shared, &columns, prolongation))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t row = 0; row < a->blocks.rows; row++)
    smooth_row(inverse_diagonal, &tentative, jacobi_damping / largest_eigenvalue, row,
               prolongation);
  release_block_csr(ctx, &tentative);
  RELEASE(ctx, aggregate, members.start, members.items, modes->values, inverse_diagonal.data);
  *modes = (smooth_modes){2, coarse};
  if (!*shared)
    return true;
  /* The other ranks' nodes follow, and need no modes here. */
  modes->values =
      NEW_ZEROED(ctx, double, mode_count * a->components * prolongation->blocks.columns);
  if (modes->values)
    memcpy(modes->values, coarse, (size_t)(count * mode_count * mode_count) * sizeof *coarse);
  release(ctx, coarse);
  return (*shared = share_columns(ctx, *shared, &columns, prolongation));
}
