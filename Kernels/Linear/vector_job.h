/* One vector operation as data, so that one loop shares any of them among the threads. */
#ifndef ARETE_VECTOR_JOB_H
#define ARETE_VECTOR_JOB_H

#include "Linear/vector.h"

typedef enum vector_operation {
  ZERO,
  NOISE,
  COMBINE,
  MULTIPLY,
  NARROW,
  WIDEN,
  DOT,
  ADVANCE,
  REDIRECT,
  TURN,
  RELAX
} vector_operation;

typedef struct vector_job {
  vector_operation operation;
  vector operand[5]; /* the first is in the inner precision */
  double a, b, c;
} vector_job;

/* Runs the entries [first, end) and returns their share of the job's sum, if it has one. */
typedef double run_vector_block_function(const vector_job *job, int64_t first, int64_t end);
PRECISION_DECLARE(run_vector_block_function, run_vector_block);

#endif
