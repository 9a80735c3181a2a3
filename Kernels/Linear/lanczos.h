#ifndef ARETE_LANCZOS_H
#define ARETE_LANCZOS_H

#include "Linear/halo.h"

/* The largest eigenvalue of D^-1 A, from below, and at least 1. */
double estimate_largest_eigenvalue(context *ctx, linear_map matrix, halo *shared,
                                   vector inverse_diagonal);

#endif
