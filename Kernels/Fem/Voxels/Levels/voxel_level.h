/* One level of the voxel hierarchy: hexahedra on a grid that share nodes. Lengths are in units of
 * the finest spacing. */
#ifndef ARETE_VOXEL_LEVEL_H
#define ARETE_VOXEL_LEVEL_H

#include "Core/extents.h"
#include "Fem/Voxels/Levels/setup_kernels.h"
#include "Fem/operator.h"

typedef struct voxel_level {
  int32_t element_count, node_count;
  int64_t size[3];
  arete_extent own; /* the cells of this rank */
  halo *halo;
  bool periodic; /* opposite faces of the grid share their nodes; on one rank only */
  vec3 spacing;
  double unit; /* the finest spacing, in the world's units */
  const compiled_law *law;
  double coefficient[VOXEL_COEFFICIENTS];
  /* 1: each element's factor scales all coefficients, and all entries of `factor`, and of
   * `weights`, are one array. Else each coefficient has its own. */
  int terms;
  /* See uniform_hex_forces; the finest level only. The coarse levels are those of elements that do
   * not bend, which are a little stiffer. */
  bool bends;
  float *rotations;        /* optional; see lane_position */
  vector mass_diagonal[2]; /* optional, by precision: added to the diagonal */
  int32_t (*cell)[3];      /* of each element, sorted by z; a coarse cell may hold several */
  int32_t (*node)[8];      /* padded with zeros to whole vectors */

  /* Runs of elements, by colour. Those of one colour share no node, and can add to a vector at
   * once. */
  groups chunks;
  int32_t chunk_length, colour_count;
  /* Of each MAXIMUM_LANES elements, a bit for each whose nodes are the next after those of the
   * element before, which it joins along x. */
  uint16_t *follows;

  float *factor[2]; /* padded */
  /* Optional, padded: the law's excess, which the factors then lack; see form.h. For products in
   * double. The multigrid's levels have none. */
  float *excess;

  const constraints *constraints; /* the finest level only */

  /* Coarse levels only. Children that touch a constraint enter a matrix, with the constrained
   * unknowns taken out; all others enter the weights. */
  float *weights[2]; /* see lane_position */
  /* Of each MAXIMUM_LANES elements: whether each has the same coefficients throughout. Its factors
   * then stand for its weights. */
  bool *uniform;
  int32_t *matrix_index; /* of each element, or -1 */
  float (*matrices)[HEX_UNKNOWNS][HEX_UNKNOWNS];

  /* Coarse levels only: the finer level's nodes that each element interpolates, and at which of
   * its 27 points each of them lies. */
  groups finer_nodes;
  uint8_t *finer_point;
  const struct voxel_level *finer;
  groups children; /* with rotations only */

  /* Once it is on the device. A large coarse level that was set up there has no other arrays. */
  device_voxels *copy;
} voxel_level;

static inline connectivity elements_of(const voxel_level *level) {
  return (connectivity){level->element_count, level->node_count, 8, (int32_t *)level->node};
}

/* Allocates cell and node for element_count elements. */
bool allocate_elements(context *ctx, voxel_level *level);
/* Each starts as no rotation. */
bool allocate_rotations(context *ctx, voxel_level *level);
bool divide_into_chunks(context *ctx, voxel_level *level);

/* Colour by colour. */
void for_each_chunk(context *ctx, const voxel_level *level, chunk_function *work,
                    const void *source, void *target);

/* force += K u, with nothing constrained. */
void add_voxel_forces(context *ctx, const voxel_level *level, vector u, vector force);
/* K + D, for vectors that are 0 where they are constrained. */
linear_map constrained_matrix(const voxel_level *level);
linear_map voxel_magnitudes(const voxel_level *finest);
linear_map restriction_to(const voxel_level *coarse);
linear_map prolongation_from(const voxel_level *coarse);

/* The matrix of one term at each of the 27 points, for a weight of 1. */
void point_matrices(const voxel_level *level, int term, hex_matrix matrices[HEX_POINTS]);
/* The weights of a full hexahedron: Simpson's rule. */
void full_hex_weights(const voxel_level *level, double weights[HEX_POINTS]);
/* For an excess of 1. */
void excess_hex_matrix(const voxel_level *level, hex_matrix *matrix);
void full_hex_matrix(const voxel_level *level, int term, hex_matrix *matrix);
/* The matrix of an element that bends has two parts. The first is linear in its coefficients, and
 * is given for a term. The second is linear in those of plane stress, and is given for one of them.
 */
void unbent_hex_matrix(const voxel_level *level, int term, hex_matrix *matrix);
void bent_hex_matrix(const voxel_level *level, int coefficient, hex_matrix *matrix);

PRECISION_DECLARE(chunk_function, add_restricted);
PRECISION_DECLARE(chunk_function, add_prolonged);

ISA_DECLARE(chunk_function, rotate_with_children);

/* ---- The same, for vectors on the device ---- */

/* The device lists the elements and their nodes itself, from the marks on the grid. A periodic
 * level is uploaded, and coarsened on the host. */
bool upload_finest(context *ctx, voxel_level *level, const sparse_index *cells,
                   const sparse_index *nodes, arete_extent window);
/* A coarse one, after any finer, with room for forces of that precision. */
bool upload_level(context *ctx, voxel_level *level, precision kind);
/* Without arrays. */
device_voxels *new_copy(context *ctx, const voxel_level *level);
/* For a level that differs from an uploaded one only by its excess. */
bool upload_excess(context *ctx, voxel_level *level);
/* With `constrained`, as constrained_matrix. */
void device_product(context *ctx, const voxel_level *level, bool constrained, vector u,
                    vector force);
void device_restriction(context *ctx, const voxel_level *level, vector fine, vector coarse);
void device_prolongation(context *ctx, const voxel_level *level, vector coarse, vector fine);

/* These set the rotations on the device only. */
void device_corotated_forces(context *ctx, const voxel_level *level, const force_blend *blend,
                             vector force);
void device_rotate_with_children(context *ctx, const voxel_level *level);
void fetch_rotations(context *ctx, const voxel_level *level);

#endif
