/* A symmetric nine-point matrix on a square grid of 2^level cells a side, and its multigrid.
 *
 * A grid's arrays run line by line, inside a ring of zeros. The coarse levels, down to one cell,
 * follow the finest in the same array. An unknown whose row is zero is constrained. */
#ifndef ARETE_BANDED_H
#define ARETE_BANDED_H

#include "Linear/Vectors/device_kernels.h"

/* The couplings to a node's later neighbours, and Jacobi's damped inverse diagonal. */
typedef enum band { CENTRE, EAST, NORTH_WEST, NORTH, NORTH_EAST, JACOBI_WEIGHT, BAND_COUNT } band;

SHARED int64_t line_length(int level) { return (INT64_C(1) << level) + 3; }
SHARED int64_t grid_size(int level) { return line_length(level) * line_length(level); }
SHARED int64_t grid_place(int level, int64_t i, int64_t j) {
  return (j + 1) * line_length(level) + i + 1;
}

/* Of one array on all levels. */
SHARED int64_t pyramid_size(int level) {
  int64_t size = 0;
  for (; level >= 0; level--)
    size += grid_size(level);
  return size;
}

typedef struct banded {
  int level;
  void *bands; /* each level's BAND_COUNT arrays */
  /* Three arrays on each level, zeros at first: the right-hand side, the solution and a spare. */
  void *work;
  bool lines; /* alternating line Gauss-Seidel (ADI-TRIGS), or else Jacobi */
  int steps;  /* before, and after */
} banded;

typedef void banded_function(const banded *self);
/* From the finest level's couplings: the weights, and the Galerkin operators. */
PRECISION_DECLARE(banded_function, coarsen_banded);
/* One V cycle from zero. */
PRECISION_DECLARE(banded_function, cycle_banded);

/* The same cycle on each of many grids, which follow each other in both blocks. */
struct device_grids {
  banded shape;
  int64_t count;
  device_block *bands, *work;
  device_block *values; /* each finest grid's right-hand side, and then its solution */
};

#endif
