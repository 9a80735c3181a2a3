/* Operations on many vectors at once, which read each of them only once. The vectors are of one
 * size, in double, and all on the host or all on the device. */
#ifndef ARETE_COLUMNS_H
#define ARETE_COLUMNS_H

#include "Linear/Vectors/halo.h"

enum { MOST_COMBINATIONS = 256 };

/* products[i][j] = a_i . b_j over all ranks, where that is known to be symmetric. */
bool multiply_columns(context *ctx, halo *shared, int count, const vector *a, const vector *b,
                      double *products);

/* Replaces the first `results` vectors, each by the combination of all in its row of `factors`. */
void combine_columns(context *ctx, int count, const vector *columns, int results,
                     const double *factors);

/* On a range of entries that begins and ends at multiples of MAXIMUM_LANES. */
typedef struct column_loops {
  /* To the lower triangle. */
  void (*add_products)(int count, const vector *a, const vector *b, int64_t first, int64_t end,
                       double *products);
  void (*combine)(int count, const vector *columns, int results, const double *factors,
                  int64_t first, int64_t end);
} column_loops;
ISA_DECLARE(extern const column_loops, loops_on_columns);

#endif
