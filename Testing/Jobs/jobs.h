/* Jobs of the sizes that users bring, through the public interface with its default settings. */
#ifndef ARETE_JOBS_H
#define ARETE_JOBS_H

#include "Parallel/Device/device.h"

typedef struct job_run {
  arete_execution execution;
  double scale;               /* of the input's sides; 1 for the job's own size */
  void (*watch)(bool begins); /* optional: is called just before the timed call, and after it */
  /* What came of it. */
  arete_status status;
  double seconds;
  double figure; /* a count or a force that any backend must give */
  double bytes;  /* of the input and the result */
  device_meter used;
} job_run;

typedef struct job {
  const char *name, *title;
  void (*run)(job_run *self);
  double tolerance; /* of its figure, between backends */
} job;

/* Ends in one without a name. */
extern const job all_jobs[];

/* Whether the name begins with one of the words. No words choose all. */
bool is_chosen(const job *self, int count, char **words);
/* The quickest of some runs, which end early once they have taken a few seconds. */
job_run run_job(const job *self, job_run how, int runs);

#endif
