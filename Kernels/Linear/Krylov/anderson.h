/* Anderson's acceleration of the iteration x += change(x) (Walker and Ni, 2011). */
#ifndef ARETE_ANDERSON_H
#define ARETE_ANDERSON_H

#include "Linear/Vectors/vector.h"

enum { ANDERSON_DEPTH = 6 };

typedef struct anderson {
  int steps; /* since the start; 0 starts anew */
  vector last_change, step;
  /* From one step to the next: the differences of the changes, and of x + change. */
  vector of_changes[ANDERSON_DEPTH], of_results[ANDERSON_DEPTH];
  double products[ANDERSON_DEPTH][ANDERSON_DEPTH];
  number sum;
} anderson;

bool prepare_anderson(context *ctx, vector like, number sum, anderson *self);
void release_anderson(context *ctx, const anderson *self);
/* Adds a better step than `change` to x. */
void accelerate(context *ctx, anderson *self, vector change, vector x);

#endif
