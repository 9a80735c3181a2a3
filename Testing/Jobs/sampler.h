/* Samples what each of OpenMP's threads does, by the wall clock. A thread waits if it is in the
 * code of the OpenMP library, inside a parallel region or outside. */
#ifndef ARETE_SAMPLER_H
#define ARETE_SAMPLER_H

#include <stdbool.h>

/* For teams of that size. Forgets earlier samples. */
void prepare_sampler(int threads);
/* A job's `watch`. */
void sample_threads(bool begins);

/* The share of the time in which one thread at most worked. With a single thread it is estimated
 * for two, from the time outside parallel regions. */
double serial_share(void);
/* The functions that took most of the serial time, or of the first thread's whole time. */
void print_functions(bool serial_only, int count);

#endif
