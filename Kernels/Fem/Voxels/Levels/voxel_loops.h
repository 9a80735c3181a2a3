/* The loops over a chunk's elements, one in each lane. Follows a law; see form.h. */
#include "Core/Simd/wide_rows.h"
#include "Core/Simd/wide_triples.h"
#include "Fem/Voxels/Levels/hexahedron.h"
#include "Fem/Voxels/Levels/voxel_level.h"

INLINE hexahedron hexahedron_of(const voxel_level *level) {
  return hexahedron_with(level->coefficient, level->spacing.at, level->bends);
}

/* Then each edge along x of these elements is one run of nodes, which moves as whole vectors. */
INLINE bool is_row(const voxel_level *level, int64_t element) {
  const unsigned wanted = (1U << LANES) - 2;
  return (level->follows[element / MAXIMUM_LANES] >> element % MAXIMUM_LANES & wanted) == wanted;
}

INLINE void gather_corners(const voxel_level *level, const scalar *source, int64_t element,
                           real u[8][3]) {
#if VECTOR_BYTES
  if (is_row(level, element)) {
    __builtin_prefetch(level->node + element + 128);
    UNROLL
    for (int corner = 0; corner < 8; corner += 2)
      load_row(source + 3 * (int64_t)level->node[element][corner], u[corner], u[corner + 1]);
    return;
  }
#endif
  for (int64_t lane = 0; lane < LANES; lane += 2)
    __builtin_prefetch((const int32_t *)level->node + 8 * (element + 64 + lane));
  for (int corner = 0; corner < 8; corner++)
    gather_triples(source, (const int32_t *)level->node + 8 * element + corner, 8, u[corner]);
}

INLINE void scatter_corners(const voxel_level *level, scalar *target, int64_t element, int64_t end,
                            real force[8][3]) {
  const int32_t *nodes = (const int32_t *)level->node + 8 * element;
#if VECTOR_BYTES
  if (is_row(level, element)) {
    UNROLL
    for (int corner = 0; corner < 8; corner += 2)
      add_to_row(target + 3 * (int64_t)nodes[corner], force[corner], force[corner + 1]);
    return;
  }
#endif
  for (int corner = 0; corner < 8; corner++)
    if (end - element >= LANES)
      scatter_add_triples(target, nodes + corner, 8, LANES, force[corner]);
    else
      scatter_add_triples(target, nodes + corner, 8, (int)(end - element), force[corner]);
}

INLINE void load_factors(const voxel_level *level, int64_t element, real factor[2]) {
  factor[0] = load_floats(level->factor[0] + element);
  factor[1] = load_floats(level->factor[1] + element);
}

static void add_finest_forces(const voxel_level *level, const void *source, void *target,
                              int32_t first, int32_t end) {
  const hexahedron shape = hexahedron_of(level);
  for (int32_t element = first; element < end; element += LANES) {
    real u[8][3], force[8][3], factor[2];
    gather_corners(level, source, element, u);
    rotate_corners(level->rotations, element, true, u);
    load_factors(level, element, factor);
    finest_hex_forces(&shape, factor, level->excess, element, u, force);
    rotate_corners(level->rotations, element, false, force);
    scatter_corners(level, target, element, end, force);
  }
}

/* Of a matrix, in one lane. Unless the columns are unrolled, gcc merges them in pairs and no longer
 * vectorises the rows. */
INLINE void add_matrix_forces(const float *matrix, int lane, real u[8][3], real force[8][3]) {
  scalar sum[HEX_UNKNOWNS] = {0};
  UNROLL
  for (int64_t j = 0; j < HEX_UNKNOWNS; j++) {
    const scalar value = LANE(u[j / 3][j % 3], lane);
#pragma omp simd simdlen(8)
    for (int i = 0; i < HEX_UNKNOWNS; i++)
      sum[i] += matrix[j * HEX_UNKNOWNS + i] * value;
  }
  UNROLL
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    LANE(force[i / 3][i % 3], lane) += sum[i];
}

static void add_coarse_forces(const voxel_level *level, const void *source, void *target,
                              int32_t first, int32_t end) {
  const hexahedron shape = hexahedron_of(level);
  for (int32_t element = first; element < end; element += LANES) {
    const int64_t weights = lane_position(element, 0, HEX_POINTS);
    real u[8][3], monomials[8][3], force[8][3], factor[2];
    gather_corners(level, source, element, u);
    rotate_corners(level->rotations, element, true, u);
    UNROLL
    for (int k = 0; k < HEX_UNKNOWNS; k++)
      monomials[k / 3][k % 3] = u[k / 3][k % 3];
    load_factors(level, element, factor);
    if (level->uniform[element / MAXIMUM_LANES])
      uniform_hex_forces(&shape, factor, NULL, false, monomials, force);
    else
      weighted_hex_forces(&shape, level->weights[0] + weights, level->weights[1] + weights,
                          monomials, force);
    for (int lane = 0; lane < min64(LANES, end - element); lane++)
      if (level->matrix_index[element + lane] >= 0)
        add_matrix_forces((const float *)level->matrices[level->matrix_index[element + lane]], lane,
                          u, force);
    rotate_corners(level->rotations, element, false, force);
    scatter_corners(level, target, element, end, force);
  }
}

#ifdef WIDE_DOUBLE
/* The source is a force_blend. Sets the rotations too. */
static void add_corotated_forces(const voxel_level *level, const void *source, void *target,
                                 int32_t first, int32_t end) {
  const force_blend *blend = source;
  const hexahedron shape = hexahedron_of(level);
  const hex_at_rest rest = hex_at_rest_with(level->unit, level->spacing.at);
  for (int32_t element = first; element < end; element += LANES) {
    real u[8][3], before[8][3] = {0}, force[8][3], factor[2];
    gather_corners(level, blend->now.data, element, u);
    if (blend->old_strain != 0 || blend->old_rotation != 0)
      gather_corners(level, blend->before.data, element, before);
    load_factors(level, element, factor);
    const real energy =
        corotated_hex_forces(&shape, &rest, factor, level->excess, blend->old_strain,
                             blend->old_rotation, u, before, level->rotations, element, force);
    if (blend->energies.data)
      store((double *)blend->energies.data + element, energy);
    scatter_corners(level, target, element, end, force);
  }
}

#define VOXEL_LOOPS add_finest_forces, add_coarse_forces, add_corotated_forces
#else
#define VOXEL_LOOPS add_finest_forces, add_coarse_forces, NULL
#endif
