#ifndef ARETE_REORDER_H
#define ARETE_REORDER_H

#include "Linear/Matrices/csr.h"

/* The new number of each row, by reverse Cuthill-McKee, for a matrix with a symmetric pattern. */
int32_t *reverse_cuthill_mckee(context *ctx, const csr *a);
/* Renumbers rows and columns alike. The entries of a row keep their order. */
bool permute_csr(context *ctx, const csr *a, const int32_t *new_number, csr *result);

#endif
