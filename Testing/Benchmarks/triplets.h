/* Assembly of sparse matrices from entries in any order. Entries at the same place add up, in the
 * order given. */
#ifndef ARETE_TRIPLETS_H
#define ARETE_TRIPLETS_H

#include "Linear/Matrices/block_csr.h"

typedef struct triplets {
  int32_t size; /* of the square matrix */
  int64_t count;
  const int32_t *row, *column;
  const double *value; /* one each, or nine for a block, row after row */
} triplets;

/* Each row begins with its diagonal entry, and goes on by rising columns. */
bool csr_from_triplets(context *ctx, const triplets *entries, csr *result);
bool block_csr_from_triplets(context *ctx, const triplets *entries, block_csr *result);

#endif
