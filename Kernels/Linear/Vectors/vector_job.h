/* One vector operation as data, so that one loop shares any of them among the threads. */
#ifndef ARETE_VECTOR_JOB_H
#define ARETE_VECTOR_JOB_H

#include "Linear/Vectors/vector.h"

typedef enum vector_operation {
  ZERO,
  NOISE,
  COMBINE,
  MULTIPLY,
  NARROW,
  WIDEN,
  DOT,
  ADVANCE,
  CG_DIRECTION,
  BICGSTAB_DIRECTION,
  RELAX
} vector_operation;

enum { JOB_ABOVE, JOB_BELOW, JOB_KEEP_ABOVE, JOB_KEEP_BELOW, JOB_SUM, JOB_NUMBERS };

typedef struct vector_job {
  vector_operation operation;
  vector operand[5]; /* the first is in the inner precision */
  double a, b, c;
  number numbers[JOB_NUMBERS];
  bool only_forward;
} vector_job;

SHARED double quotient(double above, double below) {
  const double ratio = above / below;
  return isfinite(ratio) ? ratio : 0;
}

/* Completes the factors from the values of the job's numbers. False if it is not to run. */
SHARED bool apply_numbers(vector_job *job, const double value[JOB_NUMBERS]) {
  if (job->operation < ADVANCE || job->operation > BICGSTAB_DIRECTION)
    return true;
  job->a *= quotient(value[JOB_ABOVE], value[JOB_BELOW]);
  if (job->operation == BICGSTAB_DIRECTION)
    job->b = job->a * quotient(value[JOB_KEEP_ABOVE], value[JOB_KEEP_BELOW]);
  return job->operation != ADVANCE ||
         (value[JOB_SUM] > job->c && (job->only_forward ? job->a > 0 : job->a != 0));
}

/* Runs the entries [first, end) and returns their share of the job's sum, if it has one. */
typedef double run_vector_block_function(const vector_job *job, int64_t first, int64_t end);
PRECISION_DECLARE(run_vector_block_function, run_vector_block);

#endif
