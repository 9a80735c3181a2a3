/* Compressed sparse rows of 3 x 3 blocks, for three unknowns at each node. */
#ifndef ARETE_BLOCK_CSR_H
#define ARETE_BLOCK_CSR_H

#include "Linear/csr.h"

typedef struct block_csr {
  csr blocks; /* with nine values an entry; each row begins with its diagonal block */
} block_csr;

/* Both in double. */
linear_map block_csr_product(const block_csr *self);
linear_map block_csr_magnitudes(const block_csr *self);

typedef void multiply_blocks_function(const csr *a, const double *x, double *y, bool magnitudes,
                                      int32_t first, int32_t end);
ISA_DECLARE(multiply_blocks_function, multiply_blocks);

#endif
