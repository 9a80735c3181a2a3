/* The device's share of the linear algebra, in one precision. */
#ifndef ARETE_LINEAR_DEVICE_KERNELS_H
#define ARETE_LINEAR_DEVICE_KERNELS_H

#include "Linear/Vectors/vector_job.h"

typedef struct device_matrix device_matrix;
typedef struct device_grids device_grids;

typedef struct linear_kernels {
  void (*run_job)(context *ctx, const vector_job *job);
  void (*multiply)(context *ctx, const device_matrix *a, vector x, vector y, bool add);
  /* Gauss-Seidel on rows[first] up to rows[end - 1]. */
  void (*relax)(context *ctx, const device_matrix *a, vector b, vector x, bool backward,
                const device_block *rows, int32_t first, int32_t end);
  void (*solve_blocks)(context *ctx, vector inverse_blocks, vector r, vector z);
  /* Between the listed entries of v and `packed`. Without `packed`, it writes zeros into v. */
  void (*move_listed)(context *ctx, const device_block *index, int64_t count, vector v,
                      device_block *packed, bool into_v);
  void (*cycle_grids)(context *ctx, const device_grids *grids);
  /* Double only; see Eigen/columns.h. The first gives this rank's lower triangle. */
  void (*multiply_columns)(context *ctx, int count, const vector *a, const vector *b,
                           double *products);
  void (*combine_columns)(context *ctx, int count, const vector *columns, int results,
                          const double *factors);
} linear_kernels;

#endif
