/* Times real jobs on the CPU and on the device, and tells where the device's time goes. */
#ifndef ARETE_JOB_TIMINGS_H
#define ARETE_JOB_TIMINGS_H

#include <stdbool.h>

typedef struct job_choice {
  double scale;
  int fewest_threads; /* they double from there */
  int functions;      /* how many of the longest kernels and host functions to name */
  int word_count;
  char **words; /* see is_chosen */
} job_choice;

/* False if a job failed, or if the two disagree. */
bool time_jobs(const job_choice *choice);

/* ---- Of the runtime: the device's own clock ---- */

/* Puts a mark into the calling thread's queue, and returns its number. */
int add_time_mark(void);
double seconds_between_marks(int first, int second);
void forget_time_marks(void);

#endif
