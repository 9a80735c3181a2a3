#ifndef ARETE_THREADS_H
#define ARETE_THREADS_H

#include "Core/context.h"

/* OpenMP's own default, within the container's quota and this process's share of it. A `limit` of 0
 * is none. */
int default_threads(int processes, int limit);

/* Starts the call's threads, since OpenMP ends the process when it cannot. If the system allows
 * fewer, a number that the caller chose is refused, and the default is lowered. */
bool start_threads(context *ctx);

/* OpenMP's threads spin while they wait for each other. Beside another busy process, each short
 * loop then lasts until the scheduler gives a displaced thread its turn again. So the team gives up
 * as many cores as its threads were kept waiting for, and asks for them again from time to time.
 * Start from all zeros. Times are in seconds. */
typedef struct contention {
  int yielded; /* threads */
  double retry_at, patience;
} contention;

/* `waiting` is the mean number of the team's threads that were ready and had no core, since the
 * last call. */
void note_waiting(contention *self, double now, double waiting, int team);

#endif
