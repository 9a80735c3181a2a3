/* The set-up of the voxel levels on the device, and the tables that it shares with the CPU's. */
#ifndef ARETE_SETUP_KERNELS_H
#define ARETE_SETUP_KERNELS_H

#include "Core/extents.h"
#include "Core/sparse_index.h"
#include "Fem/Voxels/Levels/coarsening.h"

typedef struct hex_matrix {
  double at[HEX_UNKNOWNS][HEX_UNKNOWNS];
} hex_matrix;

typedef struct galerkin_tables {
  double moved[8][HEX_POINTS][HEX_POINTS]; /* octant, child's point, parent's point */
  double moved_full[8][HEX_POINTS];        /* of a full child */
  hex_matrix full[2];                      /* for each modulus */
} galerkin_tables;

typedef struct diagonal_tables {
  double at_point[2][HEX_POINTS][HEX_UNKNOWNS], of_full[2][HEX_UNKNOWNS];
} diagonal_tables;

/* Bit 3 corner + axis is set where that unknown is constrained. */
SHARED uint32_t constrained_unknowns(const fine_elements *finest, const uint8_t *axes,
                                     int64_t element) {
  uint32_t constrained = 0;
  for (int corner = 0; corner < 8; corner++)
    constrained |= (uint32_t)axes[fine_node(finest, element, corner)] << 3 * corner;
  return constrained;
}

/* Such a finest element enters its parent's matrix. */
SHARED bool is_partly_constrained(uint32_t constrained) {
  return constrained != 0 && constrained != (1U << HEX_UNKNOWNS) - 1;
}

/* Of a coarse element, from its exact weights and its matrix, which may be NULL. */
SHARED void coarse_diagonal(const diagonal_tables *tables, int terms,
                            const double *const weights[2], const hex_matrix *matrix,
                            double own[HEX_UNKNOWNS]) {
  double largest = 0;
  for (int term = 0; term < terms; term++)
    for (int point = 0; point < HEX_POINTS; point++)
      for (int i = 0; i < HEX_UNKNOWNS; i++)
        own[i] += weights[term][point] * tables->at_point[term][point][i];
  for (int i = 0; i < HEX_UNKNOWNS; i++) {
    own[i] += matrix ? matrix->at[i][i] : 0;
    largest = greater(largest, own[i]);
  }
  /* The far corners of a nearly empty element would amplify the rounding of the near ones. */
  for (int i = 0; i < HEX_UNKNOWNS; i++)
    own[i] += 1e-5 * largest;
}

/* With rotations a node has one value, the largest of its three, which holds for any rotation. */
SHARED double invert_entry(vec3 diagonal, int axis, bool rotates) {
  const double value = diagonal.at[rotates ? largest_axis(diagonal) : axis];
  return value > 1e-30 ? 1 / value : 0;
}

typedef struct device_coarsening {
  const device_voxels *fine;
  device_voxels *coarse;
  int halved[3], terms;
  arete_extent cells; /* the coarse ones */
} device_coarsening;

struct device_recovery;
struct corner_forces;
struct weighted_sums;

typedef struct voxel_kernels {
  /* Sets the cells and nodes, from the words of the two sparse indices over the window. */
  void (*list_voxels)(context *ctx, const device_block *cells, const device_block *nodes,
                      arete_extent window, device_voxels *finest);
  /* These do what their namesakes in coarsen.h do. The first leaves the slots unset. */
  void (*coarsen_elements)(context *ctx, const device_coarsening *step);
  void (*coarsen_operator)(context *ctx, const device_coarsening *step, const device_block *tables);
  /* Sets the elements' forces, in float, to their diagonals. */
  void (*find_diagonals)(context *ctx, const device_voxels *level, int terms,
                         const device_block *tables);
  /* From their sums, in float. */
  void (*invert_diagonal)(context *ctx, const device_voxels *level, vector sums, vector inverse);
  void (*recover)(context *ctx, const struct device_recovery *job);
  /* See uniform_terms.h. The first sets the elements' forces, in double. */
  void (*set_uniform_forces)(context *ctx, const device_voxels *level,
                             const struct corner_forces *unit);
  void (*sum_gradients)(context *ctx, const device_voxels *level, vector u,
                        struct weighted_sums *sums);
} voxel_kernels;

#endif
