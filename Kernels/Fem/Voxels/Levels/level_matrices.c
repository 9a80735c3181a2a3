#include "Fem/Voxels/Levels/level_matrices.h"

level_matrices *tabulate_level(context *ctx, const voxel_level *level,
                               const exact_operator *exact) {
  level_matrices *self = NEW(ctx, level_matrices, 1);
  if (!self)
    return NULL;
  self->level = level;
  self->exact = exact;
  for (int term = 0; term < level->terms; term++) {
    point_matrices(level, term, self->at_point[term]);
    full_hex_matrix(level, term, &self->full[term]);
  }
  if (level->excess)
    excess_hex_matrix(level, &self->of_excess);
  return self;
}

static void add_matrix(double factor, const hex_matrix *term, hex_matrix *sum) {
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    for (int j = 0; j < HEX_UNKNOWNS; j++)
      sum->at[i][j] += factor * term->at[i][j];
}

/* block = R block R^T */
static void rotate_block(const vec3 r[3], double block[9]) {
  vec3 half[3];
  for (int64_t k = 0; k < 9; k++)
    half[k / 3].at[k % 3] = dot3(r[k / 3], from_doubles(block + 3 * (k % 3)));
  for (int k = 0; k < 9; k++)
    block[k] = dot3(r[k / 3], half[k % 3]);
}

static void compute_blocks(const void *matrices, int32_t element, double *blocks) {
  const level_matrices *self = matrices;
  const voxel_level *level = self->level;
  const bool stored = level->finer && level->matrix_index[element] >= 0;
  hex_matrix sum = stored ? self->exact->matrices[level->matrix_index[element]] : (hex_matrix){0};
  for (int term = 0; term < level->terms; term++) {
    if (!level->finer)
      add_matrix(level->factor[term][element], &self->full[term], &sum);
    for (int point = 0; level->finer && point < HEX_POINTS; point++)
      add_matrix(self->exact->weights[term][element][point], &self->at_point[term][point], &sum);
  }
  if (level->excess)
    add_matrix(level->excess[element], &self->of_excess, &sum);
  vec3 r[3];
  for (int k = 0; level->rotations && k < 9; k++)
    r[k / 3].at[k % 3] = level->rotations[lane_position(element, k, 9)];
  for (int pair = 0; pair < 64; pair++, blocks += 9) {
    for (int k = 0; k < 9; k++)
      blocks[k] = sum.at[pair / 8 * 3 + k / 3][pair % 8 * 3 + k % 3];
    if (level->rotations)
      rotate_block(r, blocks);
  }
}

element_matrices matrices_of_level(const level_matrices *self) {
  return (element_matrices){elements_of(self->level),
                            3,
                            compute_blocks,
                            self,
                            self->level->mass_diagonal[DOUBLE].data,
                            self->level->constraints ? self->level->constraints->axes : NULL};
}

typedef struct diagonal_source {
  const exact_operator *exact;
  double at_point[2][HEX_POINTS][HEX_UNKNOWNS], of_full[2][HEX_UNKNOWNS];
} diagonal_source;

static void coarse_diagonal(const voxel_level *level, const diagonal_source *source,
                            int32_t element, double own[HEX_UNKNOWNS]) {
  const int32_t index = level->matrix_index[element];
  double largest = 0;
  for (int term = 0; term < level->terms; term++)
    for (int point = 0; point < HEX_POINTS; point++)
      for (int i = 0; i < HEX_UNKNOWNS; i++)
        own[i] += source->exact->weights[term][element][point] * source->at_point[term][point][i];
  for (int i = 0; i < HEX_UNKNOWNS; i++) {
    own[i] += index < 0 ? 0 : source->exact->matrices[index].at[i][i];
    largest = greater(largest, own[i]);
  }
  /* The far corners of a nearly empty element would amplify the rounding of the near ones. */
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    own[i] += 1e-5 * largest;
}

static void add_diagonals(const voxel_level *level, const void *tables, void *target, int32_t first,
                          int32_t end) {
  const diagonal_source *source = tables;
  for (int32_t element = first; element < end; element++) {
    double own[HEX_UNKNOWNS] = {0};
    if (level->finer)
      coarse_diagonal(level, source, element, own);
    for (int term = 0; !level->finer && term < level->terms; term++)
      for (int i = 0; i < HEX_UNKNOWNS; i++)
        own[i] += level->factor[term][element] * source->of_full[term][i];
    for (int corner = 0; corner < 8; corner++)
      for (int i = 0; i < 3; i++)
        ((float *)target)[3 * (int64_t)level->node[element][corner] + i] +=
            (float)own[3 * corner + i];
  }
}

vector invert_diagonal(context *ctx, const level_matrices *self, precision kind) {
  const voxel_level *level = self->level;
  const vector sums = new_vector(ctx, 3 * (int64_t)level->node_count, SINGLE),
               inverse = kind == SINGLE ? sums : new_vector(ctx, sums.size, kind);
  if (failed(ctx))
    return inverse;
  diagonal_source source = {.exact = self->exact};
  for (int term = 0; term < level->terms; term++)
    for (int i = 0; i < HEX_UNKNOWNS; i++) {
      source.of_full[term][i] = self->full[term].at[i][i];
      for (int point = 0; point < HEX_POINTS; point++)
        source.at_point[term][point][i] = self->at_point[term][point].at[i][i];
    }
  for_each_chunk(ctx, level, add_diagonals, &source, sums.data);
  for (int64_t i = 0; level->mass_diagonal[DOUBLE].data && i < sums.size; i++)
    write_entry(sums, i, read_entry(sums, i) + read_entry(level->mass_diagonal[DOUBLE], i));
  sum_shared(ctx, level->halo, sums);
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < sums.size; first += 3) {
    const vec3 own = from_floats((const float *)sums.data + first);
    for (int i = 0; i < 3; i++) {
      const double value = own.at[level->rotations ? largest_axis(own) : i];
      write_entry(inverse, first + i, value > 1e-30 ? 1 / value : 0);
    }
  }
  clear_constrained(level->constraints, inverse);
  if (kind != SINGLE)
    release_vector(ctx, sums);
  return inverse;
}
