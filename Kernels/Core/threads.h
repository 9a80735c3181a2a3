#ifndef ARETE_THREADS_H
#define ARETE_THREADS_H

#include "Core/context.h"

/* OpenMP's own default, within the container's quota and this process's share of it. A `limit` of 0
 * is none. */
int default_threads(int processes, int limit);

/* Starts the call's threads, since OpenMP ends the process when it cannot. If the system allows
 * fewer, a number that the caller chose is refused, and the default is lowered. */
bool start_threads(context *ctx);

#endif
