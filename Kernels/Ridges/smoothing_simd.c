#include "Core/Simd/wide.h"
#include "Ridges/scale_space.h"

#include <float.h>

INLINE void convolve_vectors(const gaussian *kernel, const float *source, int64_t stride,
                             int vectors, float *target) {
  real sum[4];
  UNROLL
  for (int64_t v = 0; v < vectors; v++)
    sum[v] = splat(0);
  /* From the tails inward, so that the small terms are not lost. */
  for (int64_t k = kernel->radius; k > 0; k--) {
    UNROLL
    for (int64_t v = 0; v < vectors; v++)
      sum[v] += kernel->weight[k] *
                (load(source + v * LANES - k * stride) + load(source + v * LANES + k * stride));
  }
  UNROLL
  for (int64_t v = 0; v < vectors; v++)
    store(target + v * LANES, sum[v] + kernel->weight[0] * load(source + v * LANES));
}

void ISA_NAME(convolve)(const gaussian *kernel, const float *source, int64_t stride, int64_t count,
                        float *target) {
  const gaussian own = *kernel;
  int64_t i = 0;
  for (; i + 4 * (int64_t)LANES <= count; i += 4 * (int64_t)LANES)
    convolve_vectors(&own, source + i, stride, 4, target + i);
  for (; i < count; i += LANES)
    convolve_vectors(&own, source + i, stride, 1, target + i);
}

void ISA_NAME(normalise)(const double *values, int64_t count, double offset, double gain,
                         bool presence, float *target) {
  const double factor = presence ? 0 : gain, base = presence;
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    const float value = (float)((values[i] - offset) * factor + base);
    target[i] = fabsf(value) <= FLT_MAX ? value : 0;
  }
}
