/* OpenMP's threads spin while they wait for each other. Beside another busy process, each short
 * loop then lasts until the scheduler gives a displaced thread its turn again. So the team gives up
 * as many cores as its threads were kept waiting for, and asks for them again from time to time. */
#ifndef ARETE_CONTENTION_H
#define ARETE_CONTENTION_H

/* Start from all zeros. Times are in seconds. */
typedef struct contention {
  int yielded; /* threads */
  double retry_at, patience;
} contention;

/* `waiting` is the mean number of the team's threads that were ready and had no core, since the
 * last call. */
void note_waiting(contention *self, double now, double waiting, int team);

#endif
