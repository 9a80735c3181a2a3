/* When to look at the residual next. A look makes the host wait for a device, so it pays to look
 * rarely (Secant Lazy Residual Evaluation). */
#ifndef ARETE_LAZY_CHECKS_H
#define ARETE_LAZY_CHECKS_H

#include "Core/context.h"

typedef struct residual_check {
  int iteration;
  double residual;
} residual_check;

/* Where the line through the last two checks, on a logarithmic scale, reaches the tolerance. */
static inline int secant_interval(const arete_solver_options *options, residual_check before,
                                  residual_check last) {
  const int least = options->check_interval_range[0], most = options->check_interval_range[1];
  if (before.iteration == last.iteration)
    return least;
  const double fall = log(before.residual / last.residual) / (last.iteration - before.iteration);
  return fall > 0 ? (int)lesser(
                        greater(ceil(log(last.residual / options->tolerance) / fall), least), most)
                  : most;
}

/* Before the first check, both are the start. */
static inline int next_check(const arete_solver_options *options, residual_check before,
                             residual_check last) {
  int64_t interval = 1;
  if (options->residual_check == ARETE_CHECK_STATIC)
    interval = options->check_interval;
  if (options->residual_check == ARETE_CHECK_SECANT)
    interval = secant_interval(options, before, last);
  const int skipped = options->skip_first_half ? options->previous_iterations / 2 : 0;
  return (int)min64(max64(last.iteration + interval, skipped), options->maximum_iterations);
}

#endif
