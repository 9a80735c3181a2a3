/* A direct solver for the systems on which multigrid is slow: thin plates, stretched cells and
 * nearly incompressible solids. It takes over once the iterations have cost as much as it will,
 * which at most doubles the cost of the better choice. On several ranks each factorizes the whole.
 */
#ifndef ARETE_LAST_RESORT_H
#define ARETE_LAST_RESORT_H

#include "Fem/operator.h"

typedef struct last_resort last_resort;

/* NULL if the operator cannot have one. */
last_resort *new_last_resort(context *ctx, fem_operator *a);
void release_last_resort(context *ctx, last_resort *self);

/* After so many iterations of one solve. The same on all ranks. */
bool is_time_to_factorize(context *ctx, last_resort *self, int iterations, int most_iterations);

/* After a solve that has stalled above its tolerance, perhaps because of rounding alone. */
bool is_worth_factorizing(context *ctx, last_resort *self, bool by_rounding);

/* Of the operator as it is now. The map takes vectors in double on the host. */
linear_map factorize_operator(context *ctx, last_resort *self);

#endif
