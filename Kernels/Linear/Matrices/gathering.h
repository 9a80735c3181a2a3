/* A small level of which every rank holds the whole, and so solves it without further messages. */
#ifndef ARETE_GATHERING_H
#define ARETE_GATHERING_H

#include "Linear/Matrices/block_csr.h"
#include "Linear/Vectors/halo.h"

typedef struct gathering {
  const sharing *nodes;
  int32_t count, *whole_node; /* of each of this rank's */
  /* For solve_gathered. */
  linear_map solver;
  vector b, x;
} gathering;

gathering *new_gathering(context *ctx, const sharing *nodes);
void release_gathering(context *ctx, gathering *self);

/* On the host, with any number of entries a node. */
void gather_vector(context *ctx, const gathering *self, vector part, vector whole);
void pick_vector(const gathering *self, vector whole, vector part);
/* The sum of the ranks' square matrices. */
bool gather_blocks(context *ctx, const gathering *self, const block_csr *part, block_csr *whole);

/* A solver of the whole, in double, as one for the ranks' vectors. */
linear_map solve_gathered(context *ctx, gathering *self, linear_map solver, int components);

#endif
