/* The input as one number a sample, with NaN in its holes. */
#ifndef ARETE_SAMPLES_H
#define ARETE_SAMPLES_H

#include "Core/context.h"
#include "arete/ridges.h"

enum { SAMPLE_BLOCK = 1024 };

/* At most SAMPLE_BLOCK at a time. Infinities are left as they are. */
void read_samples(const arete_ridge_image *input, int64_t first, int64_t count, double *target);

static inline double read_sample(const arete_ridge_image *input, int64_t sample) {
  double value = 0;
  read_samples(input, sample, 1, &value);
  return value;
}

typedef struct sample_range {
  double lowest, highest;
  bool has_holes;
} sample_range;

sample_range find_range(context *ctx, const arete_ridge_image *input);

typedef void widen_range_function(const double *values, int64_t count, sample_range *range);
ISA_DECLARE(widen_range_function, widen_range);

#endif
