/* Products without a matrix on the device, in one precision.
 *
 * Each element writes its corners' forces to a place of its own, and each node then adds up those
 * of its elements. So no atomic is needed, and the sum has the same order in every run. */
#ifndef ARETE_ELASTICITY_DEVICE_KERNELS_H
#define ARETE_ELASTICITY_DEVICE_KERNELS_H

#include "Linear/vector.h"

typedef struct device_elements {
  int64_t count, node_count;
  int corners, width;
  device_block *node;               /* [corner][element] */
  device_block *slot_start, *slots; /* of each node: its places in that array */
  device_block *held_axes;          /* optional */
  device_block *forces;             /* [axis][corner][element] */
  enum precision forces_precision;
  vector shift[2];
} device_elements;

/* Copies of the arrays of a voxel_level. */
typedef struct device_bricks {
  device_elements elements;
  double lambda, mu, spacing[3], unit;
  device_block *factor[2], *weights[2], *matrix_index, *matrices, *rotations;
  device_block *finer_start, *finer_nodes, *finer_point, *child_start, *children;
} device_bricks;

/* Copies of the arrays of a corotational mesh. */
typedef struct device_cells {
  device_elements elements;
  double unit;
  device_block *types, *kind, *position;
  device_block *lame;                       /* [lambda, mu][element] */
  device_block *rotations, *node_rotations; /* [entry][element or node], in double */
  device_block *base_rotations; /* those of the nodes when the preconditioner was built */
} device_cells;

typedef struct element_kernels {
  /* These set the elements' forces. */
  void (*brick_forces)(context *ctx, const device_bricks *level, vector u);
  void (*quad_forces)(context *ctx, const device_elements *level, const device_block *numbers,
                      vector u);
  void (*restrict_to_bricks)(context *ctx, const device_bricks *level, vector fine);
  /* Double only; see force_blend. */
  void (*turned_forces)(context *ctx, const device_bricks *level, vector now, vector before,
                        double old_strain, double old_turn, vector energies);
  /* With `u`, it adds the shift and clears what is held. */
  void (*sum_forces)(context *ctx, const device_elements *level, const vector *u, vector force);

  void (*prolong_from_bricks)(context *ctx, const device_bricks *level,
                              const device_block *finer_held_axes, vector coarse, vector fine);
  void (*turn_with_children)(context *ctx, const device_bricks *level,
                             const device_block *finer_rotations); /* double only */
  void (*clear_held)(context *ctx, const device_elements *level, vector v);

  /* Double only. The first keeps the rotations, and the second sets those of elements and nodes. */
  void (*cell_forces)(context *ctx, const device_cells *mesh, vector u);
  void (*turned_cell_forces)(context *ctx, const device_cells *mesh, vector now, vector before,
                             double old_strain, double old_turn, vector energies);
  /* Turns each node's vector by its rotation since the base, and clears what is held. */
  void (*turn_at_nodes)(context *ctx, const device_cells *mesh, bool back, vector from, vector to);
} element_kernels;

#endif
