/* Parallel Gauss-Seidel: rows of one colour are not coupled, so they are relaxed at once. */
#ifndef ARETE_GAUSS_SEIDEL_H
#define ARETE_GAUSS_SEIDEL_H

#include "Core/grouping.h"
#include "Linear/Matrices/block_csr.h"
#include "Linear/Vectors/halo.h"

/* One step of a smoother that needs more than the product and the diagonal. */
typedef struct sweep {
  void (*apply)(context *ctx, const void *self, vector b, vector x, bool from_zero, bool backward);
  const void *self;
  bool skips_shared; /* Jacobi's method then takes the nodes between ranks */
} sweep;

typedef struct gauss_seidel {
  const block_csr *matrix;
  int32_t colour_count;
  groups rows; /* of each colour */
  device_block *device_rows;
} gauss_seidel;

/* The matrix's values may change afterwards. Shared rows, which are not complete, get no colour. */
sweep prepare_gauss_seidel(context *ctx, const block_csr *matrix, const sharing *nodes,
                           gauss_seidel *self);
void release_colours(context *ctx, gauss_seidel *self);

#endif
