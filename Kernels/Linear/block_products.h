/* Products of block matrices. */
#ifndef ARETE_BLOCK_PRODUCTS_H
#define ARETE_BLOCK_PRODUCTS_H

#include "Linear/block_csr.h"

bool transpose_blocks(context *ctx, const block_csr *a, block_csr *result);
/* A square product's rows are ordered as block_csr asks; it must have its whole diagonal. */
bool multiply_block_matrices(context *ctx, const block_csr *a, const block_csr *b, bool square,
                             block_csr *result);
/* coarse = P^T A P. Also sets the restriction P^T. */
bool galerkin_product(context *ctx, const block_csr *a, const block_csr *prolongation,
                      block_csr *restriction, block_csr *coarse);

#endif
