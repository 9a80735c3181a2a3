/* Groups strongly coupled rows of a matrix whose rows begin with their diagonal entry. A coupling
 * is strong if it is negative and reaches a share of the strongest in its row. */
#ifndef ARETE_AGGREGATION_H
#define ARETE_AGGREGATION_H

#include "Linear/Matrices/shared_blocks.h"

enum { UNASSIGNED = -1 };

static inline double strength_limit(const csr *a, int32_t row, double share) {
  double strongest = 0;
  for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++)
    strongest = lesser(strongest, a->value[at]);
  return share * strongest;
}

/* Rows without any strong coupling stay unassigned: the smoother alone solves them. Threads seed
 * aggregates in spans of rows, and those at the borders of the spans come out less even. */
int32_t *aggregate_rows(context *ctx, const csr *a, double share, int64_t shortest_span,
                        int32_t *count);

/* Smoothed aggregation for systems (Vanek, Mandel and Brezina, 1996). A coarse node has an unknown
 * for each mode, and takes two rows of blocks, so that every level has the same block size. */

/* Vectors that the matrix nearly annihilates: 2 x components of them, of which some may be zero. */
typedef struct smooth_modes {
  int rows_per_node; /* of blocks */
  double *values;    /* [unknown][mode] */
} smooth_modes;

/* Replaces the modes, and any halo, by the coarse level's. The eigenvalue is that of D^-1 A. On
 * several ranks the diagonal must lie with the owners; each aggregates the nodes that it owns. */
bool aggregate_blocks(context *ctx, const block_csr *a, double largest_eigenvalue,
                      smooth_modes *modes, halo **shared, block_csr *prolongation);

#endif
