/* Cholesky factorization, A = L L^T, in envelope form, for the coarsest level of a multigrid
 * hierarchy. */
#ifndef ARETE_CHOLESKY_H
#define ARETE_CHOLESKY_H

#include "Linear/Direct/tiles.h"
#include "Linear/Matrices/block_csr.h"

typedef struct cholesky {
  int64_t size;
  int right_hand_sides; /* interleaved in the vectors */
  int rows;             /* of tiles, like the next three */
  int32_t *first_tile;  /* of each row */
  int32_t *reach;       /* of each panel: the end of the rows that have a tile in it */
  int64_t *row_start;   /* tile (i, j) is number row_start[i] + j */
  int64_t tile_count;
  double *values, *least_pivots, *work;
} cholesky;

/* Start from all zeros, or from the factor of a matrix with the same sparsity. An unknown whose
 * pivot vanishes is held at 0, so that a semi-definite matrix can be solved. */
bool factorize_blocks(context *ctx, const block_csr *a, cholesky *self);
bool has_dropped_unknowns(const cholesky *self);
/* At most so many multiplications does that take. The count stops once it is past the limit. */
double envelope_work(const block_csr *a, double limit);
void release_cholesky(context *ctx, cholesky *self);
linear_map cholesky_solver(const cholesky *self);

static inline double *tile_at(const cholesky *self, int64_t row, int64_t column) {
  return self->values + (self->row_start[row] + column) * TILE_AREA;
}

/* Each takes a panel's part in one row or one tile. */
typedef struct envelope_loops {
  /* Finishes the row's tiles in the panel. The panel's own rows come first. */
  void (*eliminate)(const cholesky *self, tile_range panel, int row);
  void (*update)(const cholesky *self, tile_range panel, int row, int column);
  /* On one tile of the work vector. The panel's own come first, and are finished. */
  void (*forward)(const cholesky *self, tile_range panel, int row);
  void (*backward)(const cholesky *self, tile_range panel, int column);
} envelope_loops;
ISA_DECLARE(extern const envelope_loops, cholesky_loops);

#endif
