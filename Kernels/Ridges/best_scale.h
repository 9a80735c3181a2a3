/* Describes a vector of samples, each at the scale where it responds most (Lindeberg, 1998). */
#ifndef ARETE_BEST_SCALE_H
#define ARETE_BEST_SCALE_H

#include "Ridges/Pyramid/thick_sample.h"
#include "Ridges/crossing.h"
#include "Ridges/ridge_sample.h"

INLINE spectrum spectrum_at(const sampler *self, int scale, int64_t at) {
  return split_off_mean(curvature_at(self->volume[scale] + at, self->stride, self->per[scale]));
}

INLINE spectrum choose_spectrum(lane_mask c, spectrum a, spectrum b) {
  const symmetric p = a.deviator, q = b.deviator;
  return (spectrum){choose(c, a.mean, b.mean),
                    choose(c, a.spread2, b.spread2),
                    {choose(c, p.xx, q.xx), choose(c, p.yy, q.yy), choose(c, p.zz, q.zz),
                     choose(c, p.xy, q.xy), choose(c, p.yz, q.yz), choose(c, p.xz, q.xz)}};
}

/* Between the first two or the last two scales, as a multiple of the finer one. A solid tube
 * responds with x exp(-x), where x is the square of its best sigma over this one. */
INLINE real peak_between(const sampler *self, real finer, real coarser) {
  const real t = (coarser - finer) / (real_abs(coarser) + real_abs(finer) + 1e-20F);
  const real log_quotient = 2 * t * (1 + t * t * (1.0F / 3 + t * t / 5));
  const real x = (log_quotient + 2 * self->log_ratio) / (1 - 1 / self->ratio2);
  return real_sqrt(real_min(real_max(x, splat(1)), splat(self->ratio2)));
}

/* The scale is refined by a parabola through the responses next to the best, over log sigma. */
SHARED void describe_over_scales(const sampler *self, int64_t at, real largest,
                                 ridge_sample *sample, real *sigma) {
  spectrum best = spectrum_at(self, 0, at);
  real3 gradient = {splat(0), splat(0), splat(0)};
  real peak = splat(-1e30F), before = peak, after = peak, previous = peak, index = splat(-2);
  for (int scale = 0; scale < self->scale_count; scale++) {
    const spectrum own = spectrum_at(self, scale, at);
    const unit_spectrum unit = solve_spectrum(own);
    const real response = own.mean + unit.spread * unit.largest;
    const lane_mask better = (response > peak) & (largest >= self->sigma[scale]);
    after = choose(index == (scalar)(scale - 1), response, after);
    before = choose(better, previous, before);
    peak = real_max(peak, response);
    index = choose(better, splat((scalar)scale), index);
    *sigma = choose(better, splat(self->sigma[scale]), *sigma);
    best = choose_spectrum(better, own, best);
    gradient = choose3(
        better, gradient_at(self->volume[scale] + at, self->stride, self->per[scale]), gradient);
    previous = response;
  }
  after = real_min(after, peak);
  const real offset = 0.5F * (after - before) / (2 * peak - before - after + 1e-20F);
  const real x = choose((index > 0) & (index < (scalar)(self->scale_count - 1)),
                        offset * self->log_ratio, splat(0));
  *sigma *= 1 + x * (1 + x * (0.5F + x * (1.0F / 6)));
  const real at_end =
      peak_between(self, choose(index > 0, before, peak), choose(index > 0, peak, after));
  *sigma = choose(index == 0, self->sigma[0] * at_end, *sigma);
  *sigma = choose(index == (scalar)(self->scale_count - 1),
                  self->sigma[self->scale_count - 2] * at_end, *sigma);
  *sample = describe_sample(best, gradient, self->least_roundness);
}

/* The least strength of a sample that lies next to a ridge. The flanks of a curved structure have
 * a strength of their own, but a gradient that is far greater. */
INLINE real least_for_gradient(const sampler *self, real gradient2, real sigma) {
  return real_sqrt(gradient2) * sigma / (4 * (sigma + self->coarsest_spacing));
}

INLINE bool may_reach(const sampler *self, int scale, int64_t at, float threshold,
                      bool near_ridge) {
  const scalar *f = self->volume[scale] + at;
  const symmetric curvature = curvature_at(f, self->stride, self->per[scale]);
  const bool strong = lanes_reaching(curvature, splat(threshold));
  if (!strong || !near_ridge)
    return strong;
  const real3 gradient = gradient_at(f, self->stride, self->per[scale]);
  const real least = least_for_gradient(self, dot(gradient, gradient), splat(self->sigma[scale]));
  /* With room for a scale that is refined downward. */
  return lanes_reaching(curvature, real_max(splat(threshold), least / 2));
}

/* Erosion takes as much from the short axis of a section as from the long one. */
static const float flattening = 0.45F;
/* Of several given scales, none may exceed so many times that of the structure at a sample. */
static const float most_smoothing = 1.6F;

/* False, and nothing is set, if no lane reaches the threshold or, if asked, is near a ridge. */
INLINE bool describe_vector(const sampler *self, int64_t at, const int32_t index[3],
                            float threshold, bool near_ridge, ridge_sample *sample, real *sigma) {
  thick_place place;
  real thick[2] = {splat(0), splat(0)};
  const bool is_thick = find_thick_place(&self->thick, index, &place, thick);
  *sigma = (1 - thick[THICK_WEIGHT]) * self->thinnest_sigma + thick[THICK_SIGMA];
  if (self->scale_count > 1) {
    bool reached = false;
    for (int scale = 0; scale < self->scale_count && !reached; scale++)
      reached = may_reach(self, scale, at, threshold, near_ridge);
    if (reached)
      describe_over_scales(self, at, most_smoothing * *sigma, sample, sigma);
    return reached;
  }
  const scalar *f = self->volume[0] + at;
  symmetric curvature = curvature_at(f, self->stride, self->per[0]);
  if (!is_thick && !lanes_reaching(curvature, splat(threshold)))
    return false;
  real3 gradient = gradient_at(f, self->stride, self->per[0]);
  if (is_thick)
    blend_in_thick(&place, thick[THICK_WEIGHT], &gradient, &curvature);
  const real least =
      near_ridge ? least_for_gradient(self, dot(gradient, gradient), *sigma) : splat(0);
  if (!lanes_reaching(curvature, real_max(splat(threshold), least)))
    return false;
  *sample = describe_sample(split_off_mean(curvature), gradient, self->least_roundness);
  if (is_thick && self->stride[2] > 0) {
    const real gain = 1 + flattening * thick[THICK_WEIGHT];
    sample->roundness = real_min(gain * sample->roundness, splat(1));
    sample->tubularity *= gain;
  }
  return true;
}

/* Not negative where Newton's step to the ridge is at most so many of the coarsest spacings. */
INLINE real within_spacings(const sampler *self, real gradient, real curvature, real sigma,
                            float spacings) {
  return spacings * self->coarsest_spacing * curvature - real_abs(gradient) * sigma;
}

/* Below this, a strength is rounding. */
#define FAINTEST_STRENGTH 1e-6F

/* Those that are at least as strong as `least`. */
INLINE unsigned lanes_next_to_ridge(const sampler *source, int64_t at, const int32_t index[3],
                                    float least, real *strength) {
  ridge_sample sample;
  real sigma;
  least = least > FAINTEST_STRENGTH ? least : FAINTEST_STRENGTH;
  if (!describe_vector(source, at, index, least, false, &sample, &sigma))
    return 0;
  *strength = sample.strength;
  /* A broad swell is no ridge, and must not set the thresholds. */
  const real along = real_max(source->stride[2] > 0 ? -sample.sag : sample.roundness, splat(0)),
             swelling = along * along * sample.strength * sample.strength + sample.gradient2;
  const unsigned ridges =
      source->scale_count > 1
          ? ~0U
          : lanes_at_least(splat(1.2F * source->thinnest_sigma), sigma) |
                lanes_at_least(0.1F * sample.strength * sample.strength, swelling);
  return ridges & lanes_at_least(sample.strength, splat(least)) &
         lanes_at_least(within_spacings(source, sample.slope, sample.strength, sigma, 0.87F),
                        splat(0));
}

INLINE void find_response(const sampler *source, int64_t at, const int32_t index[3], real *strength,
                          real *tubularity) {
  ridge_sample sample;
  real sigma;
  const bool responds =
      describe_vector(source, at, index, FAINTEST_STRENGTH, false, &sample, &sigma);
  *strength =
      responds ? choose(sample.strength > FAINTEST_STRENGTH, sample.strength, splat(0)) : splat(0);
  *tubularity = responds ? sample.tubularity : splat(0);
}

#endif
