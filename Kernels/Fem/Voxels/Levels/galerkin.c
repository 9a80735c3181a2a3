/* The coarse operator P^T A P, element by element. The coarse shape functions lie in the fine
 * space, so it is the same energy integrated over the same coefficients: the 27 weights of a child
 * move to its parent's points by quadratic interpolation. */
#include "Fem/Voxels/Levels/level_matrices.h"

static double lagrange(int node, double t) {
  if (node == 1)
    return 4 * t * (1 - t);
  return node == 0 ? (1 - t) * (1 - 2 * t) : t * (2 * t - 1);
}

void tabulate_galerkin(const voxel_level *fine, const coarsening *step, galerkin_tables *tables) {
  double full_weights[HEX_POINTS];
  full_hex_weights(fine, full_weights);
  memset(tables, 0, sizeof *tables);
  for (int term = 0; term < fine->terms; term++)
    full_hex_matrix(fine, term, &tables->full[term]);
  for (int octant = 0; octant < 8; octant++)
    for (int from = 0; from < HEX_POINTS; from++)
      for (int to = 0; to < HEX_POINTS; to++) {
        double share = 1;
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 3)
          share *= lagrange(to / stride % 3,
                            place_in_parent(step, octant, axis, from / stride % 3 / 2.0));
        tables->moved[octant][from][to] = share;
        tables->moved_full[octant][to] += share * full_weights[from];
      }
}

static uint32_t constrained_in(const voxel_level *finest, int32_t element) {
  const fine_elements view = view_of_children(finest, &(coarsening){0});
  return constrained_unknowns(&view, finest->constraints->axes, element);
}

static bool has_slanted_corner(const voxel_level *finest, int32_t element) {
  bool any = false;
  for (int corner = 0; finest->constraints->slanted.first && corner < 8; corner++)
    any |= has_slant(&finest->constraints->slanted, finest->node[element][corner]);
  return any;
}

static void without_constrained(const voxel_level *finest, const galerkin_tables *tables,
                                int32_t element, uint32_t constrained, hex_matrix *matrix) {
  const double first = finest->factor[0][element], second = finest->factor[1][element];
  double kept[HEX_UNKNOWNS];
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    kept[i] = !(constrained >> i & 1);
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    for (int j = 0; j < HEX_UNKNOWNS; j++)
      matrix->at[i][j] = kept[i] * kept[j] *
                         (first * tables->full[0].at[i][j] + second * tables->full[1].at[i][j]);
  for (int64_t pair = has_slanted_corner(finest, element) ? 0 : 64; pair < 64; pair++)
    project_block(&finest->constraints->slanted, finest->node[element][pair / 8],
                  finest->node[element][pair % 8], 3, HEX_UNKNOWNS,
                  (double *)matrix + pair / 8 * 3 * HEX_UNKNOWNS + pair % 8 * 3);
}

/* matrix = P^T matrix. Along an axis, the child's inner end is the mean of the parent's two. */
static void restrict_rows(const coarsening *step, int octant, hex_matrix *matrix) {
  for (int axis = 0; axis < 3; axis++)
    for (int inner = 0; step->halved[axis] && inner < HEX_UNKNOWNS; inner++) {
      if (!((inner / 3 ^ octant) >> axis & 1))
        continue;
      double *from = matrix->at[inner], *to = matrix->at[3 * (inner / 3 ^ 1 << axis) + inner % 3];
      for (int j = 0; j < HEX_UNKNOWNS; j++) {
        from[j] /= 2;
        to[j] += from[j];
      }
    }
}

static void add_child_matrix(const coarsening *step, int octant, hex_matrix *child,
                             hex_matrix *parent) {
  hex_matrix transposed;
  restrict_rows(step, octant, child);
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    for (int j = 0; j < HEX_UNKNOWNS; j++)
      transposed.at[i][j] = child->at[j][i];
  restrict_rows(step, octant, &transposed);
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    for (int j = 0; j < HEX_UNKNOWNS; j++)
      parent->at[i][j] += transposed.at[i][j];
}

static bool has_matrix(const voxel_level *level, int32_t element) {
  if (level->finer)
    return level->matrix_index[element] >= 0;
  return is_partly_constrained(constrained_in(level, element)) ||
         has_slanted_corner(level, element);
}

static void add_weights(double factor, const double *source, double *target) {
  for (int point = 0; point < HEX_POINTS; point++)
    target[point] += factor * source[point];
}

/* The weights take a child to be half as long as its parent, so a lone one enters the matrix. Along
 * a period of one cell nothing varies, and either way is exact. */
static int short_axes(const voxel_level *fine, const coarsening *step, int32_t child) {
  return lone_axes(fine, step, child) &
         ((fine->size[0] > 1) | (fine->size[1] > 1) << 1 | (fine->size[2] > 1) << 2);
}

static void add_lone_child(const level_matrices *fine, const coarsening *step, int32_t child,
                           hex_matrix *matrix) {
  const coarsening own_step = without_axes(*step, short_axes(fine->level, step, child));
  hex_matrix own;
  sum_hex_matrix(fine, child, &own);
  const uint32_t constrained = fine->level->finer ? 0 : constrained_in(fine->level, child);
  for (int i = 0; constrained && i < HEX_UNKNOWNS; i++)
    for (int j = 0; j < HEX_UNKNOWNS; j++)
      own.at[i][j] = (constrained >> i | constrained >> j) & 1 ? 0 : own.at[i][j];
  add_child_matrix(&own_step, child_octant(step->halved, fine->level->cell[child]), &own, matrix);
}

static void add_child(const voxel_level *fine, const exact_operator *exact, const coarsening *step,
                      const galerkin_tables *tables, int32_t child, double (*weights)[HEX_POINTS],
                      hex_matrix *matrix) {
  const int octant = child_octant(step->halved, fine->cell[child]);
  for (int term = 0; term < fine->terms; term++)
    if (fine->finer)
      for (int from = 0; from < HEX_POINTS; from++)
        add_weights(exact->weights[term][child][from], tables->moved[octant][from], weights[term]);
    else if (!constrained_in(fine, child) && !has_slanted_corner(fine, child))
      add_weights(fine->factor[term][child], tables->moved_full[octant], weights[term]);
  if (!matrix || !has_matrix(fine, child))
    return;
  hex_matrix own;
  if (fine->finer)
    own = exact->matrices[fine->matrix_index[child]];
  else
    without_constrained(fine, tables, child, constrained_in(fine, child), &own);
  add_child_matrix(step, octant, &own, matrix);
}

static int32_t number_matrices(context *ctx, const coarsening *step, voxel_level *coarse) {
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < coarse->element_count; element++) {
    bool needed =
        short_axes(coarse->finer, step, step->children.items[step->children.start[element]]);
    for (int32_t at = step->children.start[element]; at < step->children.start[element + 1]; at++)
      needed |= has_matrix(coarse->finer, step->children.items[at]);
    coarse->matrix_index[element] = needed;
  }
  return number_marked(ctx, coarse->matrix_index, coarse->element_count);
}

void find_uniform(context *ctx, const exact_operator *exact, voxel_level *level) {
  double full[HEX_POINTS];
  full_hex_weights(level, full);
  PARALLEL_FOR(ctx)
  for (int32_t first = 0; first < level->element_count; first += MAXIMUM_LANES) {
    bool uniform = true;
    for (int32_t element = first;
         uniform && element < min64(first + MAXIMUM_LANES, level->element_count); element++)
      for (int term = 0; term < level->terms; term++) {
        const double *weights = exact->weights[term][element], factor = weights[0] / full[0];
        level->factor[term][element] = (float)factor;
        for (int point = 1; point < HEX_POINTS; point++)
          uniform &= fabs(weights[point] - factor * full[point]) <= 1e-9 * factor * full[point];
      }
    level->uniform[first / MAXIMUM_LANES] = uniform;
  }
}

bool allocate_operator(context *ctx, int32_t matrices, voxel_level *level, exact_operator *exact) {
  const int32_t count = level->element_count;
  for (int term = 0; term < level->terms; term++) {
    exact->weights[term] = allocate(ctx, count, sizeof **exact->weights);
    level->weights[term] = level->weights[1] =
        NEW_ZEROED(ctx, float, HEX_POINTS *padded_count(count));
    level->factor[term] = level->factor[1] = NEW_ZEROED(ctx, float, padded_count(count));
  }
  level->uniform = NEW(ctx, bool, divide_up(count, MAXIMUM_LANES));
  level->matrices = allocate(ctx, matrices, sizeof *level->matrices);
  return !failed(ctx);
}

void narrow_element(const exact_operator *exact, int32_t element, const voxel_level *level) {
  const int32_t index = level->matrix_index[element];
  for (int term = 0; term < level->terms; term++)
    for (int point = 0; point < HEX_POINTS; point++)
      level->weights[term][lane_position(element, point, HEX_POINTS)] =
          (float)exact->weights[term][element][point];
  for (int i = 0; index >= 0 && i < HEX_UNKNOWNS; i++)
    for (int j = 0; j < HEX_UNKNOWNS; j++)
      level->matrices[index][i][j] = (float)exact->matrices[index].at[i][j];
}

bool coarsen_operator(context *ctx, const exact_operator *fine, const coarsening *step,
                      voxel_level *coarse, exact_operator *result) {
  const int32_t count = coarse->element_count;
  galerkin_tables *tables = NEW(ctx, galerkin_tables, 1);
  coarse->matrix_index = NEW(ctx, int32_t, count);
  level_matrices *of_children = coarse->periodic ? tabulate_level(ctx, coarse->finer, fine) : NULL;
  if (failed(ctx))
    return false;
  const int32_t matrices = number_matrices(ctx, step, coarse);
  *result = (exact_operator){.matrices = NEW_ZEROED(ctx, hex_matrix, matrices)};
  if (!allocate_operator(ctx, matrices, coarse, result))
    return false;
  tabulate_galerkin(coarse->finer, step, tables);
#pragma omp parallel for num_threads(team_size(ctx)) schedule(dynamic, 64)
  for (int32_t element = 0; element < count; element++) {
    const int32_t index = coarse->matrix_index[element];
    double weights[2][HEX_POINTS] = {{0}};
    for (int32_t at = step->children.start[element]; at < step->children.start[element + 1]; at++)
      if (of_children && short_axes(coarse->finer, step, step->children.items[at]))
        add_lone_child(of_children, step, step->children.items[at], &result->matrices[index]);
      else
        add_child(coarse->finer, fine, step, tables, step->children.items[at], weights,
                  index < 0 ? NULL : &result->matrices[index]);
    for (int term = 0; term < coarse->terms; term++)
      memcpy(result->weights[term][element], weights[term], sizeof *weights);
    narrow_element(result, element, coarse);
  }
  find_uniform(ctx, result, coarse);
  RELEASE(ctx, tables, of_children);
  return true;
}
