#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"
#include "Ridges/scale_space.h"

#include <stdlib.h>

enum { PROBES = 2048 };

/* Evenly spread for any shape, and never in step with a lattice (Roberts' sequence). */
static int64_t probe_along(int probe, int axis, int64_t size) {
  static const double steps[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  const double turns = probe * steps[axis];
  return (int64_t)((turns - (int)turns) * (double)size);
}

/* A probe with `reach` more samples along an axis. False if another rank owns it. */
static bool place_probe(const scale_space *space, int probe, int axis, int reach, int64_t at[3]) {
  for (int k = 0; k < 3; k++)
    at[k] = probe_along(probe, k, space->whole.grid.size[k] - (k == axis ? reach : 0));
  return extent_has(&space->own, at[0], at[1], at[2]);
}

/* Of all ranks' values, and 0 if they have too few. */
static double lower_quartile(context *ctx, const double *own, int count, int fewest) {
  list all;
  if (!gather_items(ctx, own, count, sizeof *own, &all))
    return 0;
  qsort(all.items, (size_t)all.count, sizeof *own, compare_doubles);
  const double quartile = all.count < fewest ? 0 : ((const double *)all.items)[all.count / 4];
  release(ctx, all.items);
  return quartile;
}

/* Eighth differences see nothing of a smooth signal, and their lower quartile nothing of edges.
 * For unit noise they have the variance 12870, and a quarter are below 0.3186 deviations. */
static double noise_along(context *ctx, const scale_space *space, int axis, bool unmasked) {
  enum { STENCIL = 9 };
  const int64_t *size = space->frame.grid.size, stride[3] = {1, size[0], size[0] * size[1]};
  const double span = space->range.highest - space->range.lowest;
  double differences[PROBES];
  int count = 0;
  for (int probe = 0; space->whole.grid.size[axis] >= STENCIL && probe < PROBES / 2; probe++) {
    int64_t at[3];
    if (!place_probe(space, probe, axis, STENCIL - 1, at))
      continue;
    const int64_t first = place_in(&space->present, at[0], at[1], at[2]);
    double v[STENCIL];
    for (int i = 0; i < STENCIL; i++)
      read_samples(space->input, first + i * stride[axis], 1, v + i);
    for (int order = 1; order < STENCIL; order++)
      for (int i = 0; i + order < STENCIL; i++)
        v[i] = v[i + 1] - v[i];
    differences[count] = fabs(v[0]) / span;
    count += isfinite(v[0]) && !(unmasked && v[0] == 0);
  }
  return lower_quartile(ctx, differences, count, 1) / (0.3186 * sqrt(12870));
}

/* The median of the axes that are long enough, of which one may have been interpolated. */
double white_noise(context *ctx, const scale_space *space, bool unmasked) {
  double noise[3];
  for (int axis = 0; axis < 3; axis++)
    noise[axis] = noise_along(ctx, space, axis, unmasked);
  qsort(noise, 3, sizeof *noise, compare_doubles);
  return noise[0] > 0 ? noise[1] : noise[2];
}

double white_noise_response(const scale_space *space) {
  double gain = 0.75;
  for (int axis = 0; axis < space->frame.dimensions; axis++)
    gain *= 1 / (2 * sqrt(PI) * sigma_along(space, 0, axis));
  return space->noise * sqrt(gain);
}

/* For smoothed noise, a quarter of the root mean squares over the axes are below 0.55 deviations.
 */
double background_response(context *ctx, const scale_space *space) {
  const frame *place = &space->frame;
  double responses[PROBES];
#pragma omp parallel for schedule(dynamic, 8) num_threads(space->bricks ? team_size(ctx) : 1)
  for (int probe = 0; probe < PROBES; probe++) {
    int64_t at[3], stride[3];
    double sum = 0;
    const bool is_own = place_probe(space, probe, 0, 0, at);
    for (int axis = 0; axis < 3; axis++)
      at[axis] -= space->present.lower[axis];
    for (int axis = 0; is_own && axis < place->dimensions; axis++) {
      const float *f = smoothed_sample(space, 0, at, stride);
      const double per = sigma_along(space, 0, axis), ahead = 2.0 * f[0] - f[stride[axis]];
      at[axis]--;
      const double bend = ahead - *smoothed_sample(space, 0, at, stride);
      at[axis]++;
      sum += per * per * bend * per * per * bend;
    }
    responses[probe] = sqrt(sum / place->dimensions);
  }
  /* A mask or a saturated area says nothing about the noise. */
  int count = 0;
  for (int probe = 0; probe < PROBES; probe++)
    if (responses[probe] > 1e-5)
      responses[count++] = responses[probe];
  return lower_quartile(ctx, responses, count, PROBES / 2) / 0.55;
}
