/* The solver's parts on the device, beside NVIDIA's libraries. */
#ifndef ARETE_SOLVER_TIMINGS_H
#define ARETE_SOLVER_TIMINGS_H

#include "Linear/Matrices/csr.h"

bool time_solver_parts(int size, double bandwidth);

/* The rest is in card_peers.c, or for the tests' device in host_peers.c. */

/* Prints its name, and returns its bytes a second. */
double describe_device(void);

/* Both repeat their work on vectors of the device, and return the seconds of one run. */
double time_peer_product(context *ctx, const csr *a, vector x, vector y, int repeats);
double time_peer_dot(context *ctx, vector x, vector y, int repeats, double *result);

#endif
