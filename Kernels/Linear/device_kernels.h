/* The device's share of the linear algebra, in one precision. */
#ifndef ARETE_LINEAR_DEVICE_KERNELS_H
#define ARETE_LINEAR_DEVICE_KERNELS_H

#include "Linear/banded.h"
#include "Linear/vector_job.h"

/* Rows in slices, each padded to its longest row and stored entry after entry, so that the threads
 * of a warp read neighbouring words. One block holds the slices' starts in entries a row, the
 * columns [entry][row], and the values [entry][number of the block][row]. */
enum { WARP_ROWS = 32 };

typedef struct device_matrix {
  const device_block *block;
  int64_t rows;
  int width, sides; /* one of them is 1 */
} device_matrix;

/* The same cycle on each of many grids, which follow each other in both blocks. */
typedef struct device_grids {
  banded shape;
  int64_t count;
  device_block *bands, *work;
  device_block *values; /* each finest grid's right-hand side, and then its solution */
} device_grids;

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
} linear_kernels;

#endif
