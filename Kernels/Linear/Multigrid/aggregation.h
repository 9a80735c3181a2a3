/* Groups strongly coupled rows of a matrix whose rows begin with their diagonal entry. A coupling
 * is strong if it is negative and reaches a share of the strongest in its row. */
#ifndef ARETE_AGGREGATION_H
#define ARETE_AGGREGATION_H

#include "Linear/Matrices/csr.h"

enum { UNASSIGNED = -1 };

static inline double strength_limit(const csr *a, int32_t row, double share) {
  double strongest = 0;
  for (int64_t at = a->start[row] + 1; at < a->start[row + 1]; at++)
    strongest = lesser(strongest, a->value[at]);
  return share * strongest;
}

/* Rows without any strong coupling stay unassigned: the smoother alone solves them. */
int32_t *aggregate_rows(context *ctx, const csr *a, double share, int32_t *count);

#endif
