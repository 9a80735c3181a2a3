/* One level of the voxel hierarchy: bricks on a grid that share nodes. Lengths are in units of the
 * finest spacing, and Young's modulus is 1. */
#ifndef ARETE_VOXEL_LEVEL_H
#define ARETE_VOXEL_LEVEL_H

#include "Core/grouping.h"
#include "Core/vec3.h"
#include "Linear/vector.h"

enum { BRICK_POINTS = 27, BRICK_UNKNOWNS = 24 };

typedef struct brick_matrix {
  double at[BRICK_UNKNOWNS][BRICK_UNKNOWNS];
} brick_matrix;

typedef struct voxel_level {
  int32_t element_count, node_count;
  int64_t size[3];
  vec3 spacing;
  double lambda, mu;
  int32_t (*cell)[3]; /* of each element, sorted by z; a coarse cell may hold several */
  int32_t (*node)[8]; /* padded with zeros to whole vectors */

  /* Runs of elements. Those of one parity share no node, and can add to a vector at once. */
  int32_t chunk_count, *chunk_start;

  /* The finest level only. */
  float *stiffness; /* padded; the filled share of each element, times its relative modulus */
  int64_t held_count, *held;

  /* Coarse levels only. Children that touch a support enter a matrix, with the held unknowns
   * taken out; all others enter the weights. */
  float *weights;        /* [element / 16][27][element % 16] */
  int32_t *matrix_index; /* of each element, or -1 */
  float (*matrices)[BRICK_UNKNOWNS][BRICK_UNKNOWNS];

  /* Coarse levels only: the finer level's nodes that each element interpolates, and at which of
   * its 27 points each of them lies. */
  groups finer_nodes;
  uint8_t *finer_point;
  const struct voxel_level *finer;
} voxel_level;

static inline int64_t padded_count(int64_t elements) {
  return divide_up(elements, MAXIMUM_LANES) * MAXIMUM_LANES;
}

static inline int64_t weight_position(int64_t element, int point) {
  return (element / MAXIMUM_LANES * BRICK_POINTS + point) * MAXIMUM_LANES + element % MAXIMUM_LANES;
}

/* Allocates cell and node for element_count elements. */
bool allocate_elements(context *ctx, voxel_level *level);
bool divide_into_chunks(context *ctx, voxel_level *level);

typedef void chunk_function(const voxel_level *level, const void *source, void *target,
                            int32_t first, int32_t end);
/* Runs the even chunks, then the odd ones. */
void for_each_chunk(context *ctx, const voxel_level *level, chunk_function *work,
                    const void *source, void *target);

/* force = K u, with nothing held. */
void apply_stiffness(context *ctx, const voxel_level *level, vector u, vector force);
/* For vectors that are 0 where they are held. */
linear_map held_stiffness(const voxel_level *level);
linear_map stiffness_magnitudes(const voxel_level *finest);
linear_map restriction_to(const voxel_level *coarse);
linear_map prolongation_from(const voxel_level *coarse);

/* The stiffness of the material at each of the 27 points, for a weight of 1. */
void point_matrices(const voxel_level *level, brick_matrix matrices[BRICK_POINTS]);
/* The weights of a full brick: Simpson's rule. */
void full_brick_weights(const voxel_level *level, double weights[BRICK_POINTS]);
void full_brick_matrix(const voxel_level *level, brick_matrix *matrix);

ISA_DECLARE(chunk_function, add_finest_forces_single);
ISA_DECLARE(chunk_function, add_finest_forces_double);
ISA_DECLARE(chunk_function, add_coarse_forces);
ISA_DECLARE(chunk_function, add_restricted);
ISA_DECLARE(chunk_function, add_prolonged);

#endif
