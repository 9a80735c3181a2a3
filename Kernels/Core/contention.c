#include "Core/contention.h"

#include <math.h>

/* Less is the noise of an idle machine. One displaced thread waits for half of the time. */
static const double least_waiting = 0.25;
static const double least_patience = 0.05, most_patience = 0.8;

void note_waiting(contention *self, double now, double waiting, int team) {
  if (waiting >= least_waiting && team > 1) {
    const int given_up = (int)fmin(ceil(waiting), team - 1);
    /* Soon after a retry, it is the same neighbour. */
    const double longer = now < self->retry_at + most_patience ? 4 * self->patience : 0;
    self->patience = fmin(fmax(longer, least_patience), most_patience);
    self->yielded += given_up;
    self->retry_at = now + self->patience;
  } else if (now >= self->retry_at) {
    self->yielded = 0;
  }
}
