/* How strongly a vector of samples responds. */
#ifndef ARETE_RESPONSE_H
#define ARETE_RESPONSE_H

#include "Ridges/best_scale.h"

/* Below this, a strength is rounding. */
#define FAINTEST_STRENGTH 1e-6F

/* Those that are at least as strong as `least`. */
INLINE unsigned lanes_next_to_ridge(const sampler *source, int64_t at, float least,
                                    real *strength) {
  ridge_sample sample;
  real sigma;
  least = least > FAINTEST_STRENGTH ? least : FAINTEST_STRENGTH;
  if (!describe_vector(source, at, least, false, &sample, &sigma))
    return 0;
  *strength = sample.strength;
  return lanes_at_least(sample.strength, splat(least)) &
         lanes_at_least(within_spacings(source, sample.slope, sample.strength, sigma, 0.87F),
                        splat(0));
}

INLINE void find_response(const sampler *source, int64_t at, real *strength, real *tubularity) {
  ridge_sample sample;
  real sigma;
  const bool responds = describe_vector(source, at, FAINTEST_STRENGTH, false, &sample, &sigma);
  *strength =
      responds ? choose(sample.strength > FAINTEST_STRENGTH, sample.strength, splat(0)) : splat(0);
  *tubularity = responds ? sample.tubularity : splat(0);
}

#endif
