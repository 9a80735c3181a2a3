/* Block matrices of which each rank has a part; see halo.h. */
#ifndef ARETE_SHARED_BLOCKS_H
#define ARETE_SHARED_BLOCKS_H

#include "Linear/Matrices/block_csr.h"
#include "Linear/Vectors/halo.h"

typedef struct block_entry {
  int32_t row;
  uint64_t column;
  double value[9];
} block_entry;

void list_block(context *ctx, const block_csr *a, int64_t at, int32_t row, uint64_t column,
                list *entries);
/* Uses the entries up. Set the result's components before; a square one must get its whole
 * diagonal. */
bool add_up_blocks(context *ctx, list *entries, int32_t rows, int32_t columns, bool square,
                   block_csr *result);

/* Gives each diagonal block whole to the node's owner, which leaves the sum of the matrices as it
 * is. To what looks at the diagonal alone, a copy is then an unknown that is constrained. */
bool move_diagonal_to_owners(context *ctx, const halo *shared, const block_csr *a);

/* The columns of a prolongation: this rank's own, and after them those that it has heard of. */
typedef struct known_columns {
  int32_t own_count;
  list foreign; /* of their keys */
} known_columns;

/* Replaces each shared row by the sum of the ranks' rows, which may bring new columns. */
bool sum_shared_rows(context *ctx, const halo *shared, known_columns *columns, block_csr *p);
/* The halo of the level that `p` interpolates from. Uses `columns` up. */
halo *share_columns(context *ctx, const halo *shared, known_columns *columns, const block_csr *p);

#endif
