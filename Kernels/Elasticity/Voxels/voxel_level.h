/* One level of the voxel hierarchy: bricks on a grid that share nodes. Lengths are in units of the
 * finest spacing, and Young's modulus is 1. */
#ifndef ARETE_VOXEL_LEVEL_H
#define ARETE_VOXEL_LEVEL_H

#include "Core/extents.h"
#include "Elasticity/Voxels/brick_size.h"
#include "Elasticity/conditions.h"
#include "Elasticity/device_kernels.h"

typedef struct brick_matrix {
  double at[BRICK_UNKNOWNS][BRICK_UNKNOWNS];
} brick_matrix;

typedef struct voxel_level {
  int32_t element_count, node_count;
  int64_t size[3];
  arete_extent own; /* the cells of this rank */
  halo *halo;
  vec3 spacing;
  double unit; /* the finest spacing, in the world's units */
  double lambda, mu;
  /* 1: each element's factor scales both. 2: the first scales mu, and the second lambda. With 1,
   * both entries of `factor` and of `weights` are one array. */
  int moduli;
  float *rotations;   /* optional; see lane_position */
  vector shift[2];    /* optional, by precision: added to the diagonal */
  int32_t (*cell)[3]; /* of each element, sorted by z; a coarse cell may hold several */
  int32_t (*node)[8]; /* padded with zeros to whole vectors */

  /* Runs of elements. Those of one parity share no node, and can add to a vector at once. */
  int32_t chunk_count, *chunk_start;

  float *factor[2]; /* padded */

  /* The finest level only. */
  int64_t held_count;
  const int64_t *held;
  const uint8_t *held_axes;

  /* Coarse levels only. Children that touch a support enter a matrix, with the held unknowns
   * taken out; all others enter the weights. */
  float *weights[2]; /* see lane_position */
  /* Of each MAXIMUM_LANES elements: whether each is of one material throughout. Its factors then
   * stand for its weights. */
  bool *uniform;
  int32_t *matrix_index; /* of each element, or -1 */
  float (*matrices)[BRICK_UNKNOWNS][BRICK_UNKNOWNS];

  /* Coarse levels only: the finer level's nodes that each element interpolates, and at which of
   * its 27 points each of them lies. */
  groups finer_nodes;
  uint8_t *finer_point;
  const struct voxel_level *finer;
  groups children; /* with rotations only */

  device_bricks copy; /* a cache, so it changes in a constant level */
} voxel_level;

static inline connectivity elements_of(const voxel_level *level) {
  return (connectivity){level->element_count, level->node_count, 8, (int32_t *)level->node};
}

/* Allocates cell and node for element_count elements. */
bool allocate_elements(context *ctx, voxel_level *level);
/* Each starts as no rotation. */
bool allocate_rotations(context *ctx, voxel_level *level);
bool divide_into_chunks(context *ctx, voxel_level *level);

typedef void chunk_function(const voxel_level *level, const void *source, void *target,
                            int32_t first, int32_t end);
/* Runs the even chunks, then the odd ones. */
void for_each_chunk(context *ctx, const voxel_level *level, chunk_function *work,
                    const void *source, void *target);

/* force += K u, with nothing held. */
void add_forces(context *ctx, const voxel_level *level, vector u, vector force);
/* K + shift, for vectors that are 0 where they are held. */
linear_map held_stiffness(const voxel_level *level);
linear_map stiffness_magnitudes(const voxel_level *finest);
linear_map restriction_to(const voxel_level *coarse);
linear_map prolongation_from(const voxel_level *coarse);

/* The stiffness of the material at each of the 27 points, for a weight of 1. */
void point_matrices(const voxel_level *level, int modulus, brick_matrix matrices[BRICK_POINTS]);
/* The weights of a full brick: Simpson's rule. */
void full_brick_weights(const voxel_level *level, double weights[BRICK_POINTS]);
void full_brick_matrix(const voxel_level *level, int modulus, brick_matrix *matrix);

PRECISION_DECLARE(chunk_function, add_finest_forces);
PRECISION_DECLARE(chunk_function, add_coarse_forces);
PRECISION_DECLARE(chunk_function, add_restricted);
PRECISION_DECLARE(chunk_function, add_prolonged);
/* The source is a force_blend. Sets the finest level's rotations too. */
ISA_DECLARE(chunk_function, add_turned_forces);
ISA_DECLARE(chunk_function, turn_with_children);

#endif
