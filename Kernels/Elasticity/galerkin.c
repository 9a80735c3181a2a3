/* The coarse operator P^T A P, element by element. The coarse shape functions lie in the fine
 * space, so it is the same energy integrated over the same material: the 27 weights of a child
 * move to its parent's points by quadratic interpolation. */
#include "Core/memory.h"
#include "Elasticity/coarsen.h"

#include <string.h>

typedef struct galerkin_tables {
  double moved[8][BRICK_POINTS][BRICK_POINTS]; /* octant, child's point, parent's point */
  double moved_full[8][BRICK_POINTS];          /* of a full child */
  brick_matrix full;
} galerkin_tables;

static double lagrange(int node, double t) {
  if (node == 1)
    return 4 * t * (1 - t);
  return node == 0 ? (1 - t) * (1 - 2 * t) : t * (2 * t - 1);
}

static void tabulate(const voxel_level *fine, const coarsening *step, galerkin_tables *tables) {
  double full_weights[BRICK_POINTS];
  full_brick_weights(fine, full_weights);
  full_brick_matrix(fine, &tables->full);
  memset(tables->moved_full, 0, sizeof tables->moved_full);
  for (int octant = 0; octant < 8; octant++)
    for (int from = 0; from < BRICK_POINTS; from++)
      for (int to = 0; to < BRICK_POINTS; to++) {
        double share = 1;
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 3)
          share *= lagrange(to / stride % 3,
                            place_in_parent(step, octant, axis, from / stride % 3 / 2.0));
        tables->moved[octant][from][to] = share;
        tables->moved_full[octant][to] += share * full_weights[from];
      }
}

/* Bit 3 corner + axis is set where that unknown is held. */
static uint32_t held_unknowns(const voxel_level *finest, const exact_operator *exact,
                              int32_t element) {
  uint32_t held = 0;
  for (int corner = 0; corner < 8; corner++)
    held |= (uint32_t)exact->held_axes[finest->node[element][corner]] << 3 * corner;
  return held;
}

static void held_matrix(const brick_matrix *full, double stiffness, uint32_t held,
                        brick_matrix *matrix) {
  double kept[BRICK_UNKNOWNS];
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    kept[i] = !(held >> i & 1);
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    for (int j = 0; j < BRICK_UNKNOWNS; j++)
      matrix->at[i][j] = stiffness * kept[i] * kept[j] * full->at[i][j];
}

/* matrix = P^T matrix. Along an axis, the child's inner end is the mean of the parent's two. */
static void restrict_rows(const coarsening *step, int octant, brick_matrix *matrix) {
  for (int axis = 0; axis < 3; axis++)
    for (int inner = 0; step->halved[axis] && inner < BRICK_UNKNOWNS; inner++) {
      if (!((inner / 3 ^ octant) >> axis & 1))
        continue;
      double *from = matrix->at[inner], *to = matrix->at[3 * (inner / 3 ^ 1 << axis) + inner % 3];
      for (int j = 0; j < BRICK_UNKNOWNS; j++) {
        from[j] /= 2;
        to[j] += from[j];
      }
    }
}

static void add_child_matrix(const coarsening *step, int octant, brick_matrix *child,
                             brick_matrix *parent) {
  brick_matrix transposed;
  restrict_rows(step, octant, child);
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    for (int j = 0; j < BRICK_UNKNOWNS; j++)
      transposed.at[i][j] = child->at[j][i];
  restrict_rows(step, octant, &transposed);
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    for (int j = 0; j < BRICK_UNKNOWNS; j++)
      parent->at[i][j] += transposed.at[i][j];
}

static bool has_matrix(const voxel_level *level, const exact_operator *exact, int32_t element) {
  if (level->finer)
    return level->matrix_index[element] >= 0;
  const uint32_t held = held_unknowns(level, exact, element);
  return held != 0 && held != (1U << BRICK_UNKNOWNS) - 1;
}

static void add_weights(double factor, const double *source, double *target) {
  for (int point = 0; point < BRICK_POINTS; point++)
    target[point] += factor * source[point];
}

static void add_child(const voxel_level *fine, const exact_operator *exact, const coarsening *step,
                      const galerkin_tables *tables, int32_t child, double *weights,
                      brick_matrix *matrix) {
  const int octant = child_octant(step, fine->cell[child]);
  if (fine->finer)
    for (int from = 0; from < BRICK_POINTS; from++)
      add_weights(exact->weights[child][from], tables->moved[octant][from], weights);
  else if (!held_unknowns(fine, exact, child))
    add_weights(fine->stiffness[child], tables->moved_full[octant], weights);
  if (!matrix || !has_matrix(fine, exact, child))
    return;
  brick_matrix own;
  if (fine->finer)
    own = exact->matrices[fine->matrix_index[child]];
  else
    held_matrix(&tables->full, fine->stiffness[child], held_unknowns(fine, exact, child), &own);
  add_child_matrix(step, octant, &own, matrix);
}

static int32_t number_matrices(context *ctx, const exact_operator *fine, const coarsening *step,
                               voxel_level *coarse) {
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < coarse->element_count; element++) {
    bool needed = false;
    for (int32_t at = step->children.start[element]; at < step->children.start[element + 1]; at++)
      needed |= has_matrix(coarse->finer, fine, step->children.items[at]);
    coarse->matrix_index[element] = needed;
  }
  int32_t count = 0;
  for (int32_t element = 0; element < coarse->element_count; element++)
    coarse->matrix_index[element] = coarse->matrix_index[element] ? count++ : -1;
  return count;
}

bool coarsen_operator(context *ctx, const exact_operator *fine, const coarsening *step,
                      voxel_level *coarse, exact_operator *result) {
  const int32_t count = coarse->element_count;
  galerkin_tables *tables = NEW(ctx, galerkin_tables, 1);
  coarse->matrix_index = NEW(ctx, int32_t, count);
  if (!tables || !coarse->matrix_index)
    return false;
  const int32_t matrices = number_matrices(ctx, fine, step, coarse);
  *result = (exact_operator){allocate_filled(ctx, count, sizeof *result->weights, 0),
                             NEW_ZEROED(ctx, brick_matrix, matrices), NULL};
  coarse->weights = NEW_ZEROED(ctx, float, BRICK_POINTS *padded_count(count));
  coarse->matrices = allocate(ctx, matrices, sizeof *coarse->matrices);
  if (!result->weights || !result->matrices || !coarse->weights || !coarse->matrices)
    return false;
  tabulate(coarse->finer, step, tables);
#pragma omp parallel for num_threads(ctx->threads) schedule(dynamic, 64)
  for (int32_t element = 0; element < count; element++) {
    const int32_t index = coarse->matrix_index[element];
    for (int32_t at = step->children.start[element]; at < step->children.start[element + 1]; at++)
      add_child(coarse->finer, fine, step, tables, step->children.items[at],
                result->weights[element], index < 0 ? NULL : &result->matrices[index]);
    for (int point = 0; point < BRICK_POINTS; point++)
      coarse->weights[weight_position(element, point)] = (float)result->weights[element][point];
    for (int i = 0; index >= 0 && i < BRICK_UNKNOWNS; i++)
      for (int j = 0; j < BRICK_UNKNOWNS; j++)
        coarse->matrices[index][i][j] = (float)result->matrices[index].at[i][j];
  }
  release(ctx, tables);
  return true;
}

void element_matrix(const voxel_level *level, const exact_operator *exact,
                    const brick_matrix *basis, int32_t element, brick_matrix *matrix) {
  double full_weights[BRICK_POINTS];
  full_brick_weights(level, full_weights);
  const double *weights = level->finer ? exact->weights[element] : full_weights;
  const bool stored = level->finer && level->matrix_index[element] >= 0;
  brick_matrix sum = stored ? exact->matrices[level->matrix_index[element]] : (brick_matrix){0};
  for (int point = 0; point < BRICK_POINTS; point++)
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      for (int j = 0; j < BRICK_UNKNOWNS; j++)
        sum.at[i][j] += weights[point] * basis[point].at[i][j];
  if (level->finer)
    *matrix = sum;
  else
    held_matrix(&sum, level->stiffness[element], held_unknowns(level, exact, element), matrix);
}

typedef struct diagonal_source {
  const exact_operator *exact;
  double at_point[BRICK_POINTS][BRICK_UNKNOWNS], of_full[BRICK_UNKNOWNS];
} diagonal_source;

static void add_diagonals(const voxel_level *level, const void *tables, void *target, int32_t first,
                          int32_t end) {
  const diagonal_source *source = tables;
  for (int32_t element = first; element < end; element++) {
    double own[BRICK_UNKNOWNS], largest = 0;
    for (int i = 0; i < BRICK_UNKNOWNS; i++)
      own[i] = level->finer ? 0 : level->stiffness[element] * source->of_full[i];
    if (level->finer) {
      for (int point = 0; point < BRICK_POINTS; point++)
        for (int i = 0; i < BRICK_UNKNOWNS; i++)
          own[i] += source->exact->weights[element][point] * source->at_point[point][i];
      for (int i = 0, index = level->matrix_index[element]; i < BRICK_UNKNOWNS; i++) {
        own[i] += index < 0 ? 0 : source->exact->matrices[index].at[i][i];
        largest = greater(largest, own[i]);
      }
    }
    /* The far corners of a nearly empty element would amplify the rounding of the near ones. */
    for (int corner = 0; corner < 8; corner++)
      for (int i = 0; i < 3; i++)
        ((float *)target)[3 * (int64_t)level->node[element][corner] + i] +=
            (float)(own[3 * corner + i] + 1e-5 * largest);
  }
}

vector invert_diagonal(context *ctx, const voxel_level *level, const exact_operator *exact) {
  const vector diagonal = new_vector(ctx, 3 * (int64_t)level->node_count, SINGLE);
  brick_matrix *basis = NEW(ctx, brick_matrix, BRICK_POINTS);
  if (!basis)
    return diagonal;
  diagonal_source source = {.exact = exact};
  double full_weights[BRICK_POINTS];
  point_matrices(level, basis);
  full_brick_weights(level, full_weights);
  for (int point = 0; point < BRICK_POINTS; point++)
    for (int i = 0; i < BRICK_UNKNOWNS; i++) {
      source.at_point[point][i] = basis[point].at[i][i];
      source.of_full[i] += full_weights[point] * basis[point].at[i][i];
    }
  release(ctx, basis);
  for_each_chunk(ctx, level, add_diagonals, &source, diagonal.data);
  float *value = diagonal.data;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < diagonal.size; i++)
    value[i] = value[i] > 0 ? 1 / value[i] : 0;
  for (int64_t i = 0; i < level->held_count; i++)
    value[level->held[i]] = 0;
  return diagonal;
}
