#include "Ridges/samples.h"
#include "Core/grouping.h"
#include "Core/views.h"

#include <stdlib.h>

static void mix_channels(const arete_ridge_image *input, int64_t first, int64_t count,
                         double *target) {
  static const double luminance[3] = {0.299, 0.587, 0.114}; /* ITU-R BT.601 */
  const bool colour = input->channels == ARETE_LUMINANCE;
  arete_values channel = input->image.values;
  double values[SAMPLE_BLOCK];
  for (int64_t i = 0; i < count; i++)
    target[i] = 0;
  for (int c = 0; c < (colour ? 3 : max64(channel.stride, 1)); c++) {
    read_values(&channel, first, count, values);
    for (int64_t i = 0; i < count; i++)
      target[i] += (colour ? luminance[c] : values[i]) * values[i];
    channel.data = (const char *)channel.data + size_of_type(channel.type);
  }
  for (int64_t i = 0; !colour && i < count; i++)
    target[i] = sqrt(target[i]);
}

void read_samples(const arete_ridge_image *input, int64_t first, int64_t count, double *target) {
  if (input->channels == ARETE_ONE_CHANNEL)
    read_values(&input->image.values, first, count, target);
  else
    mix_channels(input, first, count, target);
  for (int64_t i = 0; input->image.hidden && i < count; i++)
    target[i] = input->image.hidden[first + i] ? NAN : target[i];
}

sample_range find_range(context *ctx, const arete_ridge_image *input) {
  const int64_t count = sample_count(&input->image.grid);
  double lowest = INFINITY, highest = -INFINITY;
  bool has_holes = false;
#pragma omp parallel for num_threads(ctx->threads) reduction(min                            \
                                                             : lowest) reduction(max        \
                                                                                 : highest) \
    reduction(||                                                                            \
              : has_holes)
  for (int64_t first = 0; first < count; first += SAMPLE_BLOCK) {
    double values[SAMPLE_BLOCK];
    sample_range range = {lowest, highest, has_holes};
    read_samples(input, first, min64(SAMPLE_BLOCK, count - first), values);
    ISA_CALL(ctx, widen_range)(values, min64(SAMPLE_BLOCK, count - first), &range);
    lowest = range.lowest;
    highest = range.highest;
    has_holes = range.has_holes;
  }
  return (sample_range){lowest, highest, has_holes};
}

/* Fourth differences see almost nothing of a smooth signal, and their lower quartile nothing of
 * edges. For unit noise they have the variance 70, and a quarter are below 0.3186 deviations. */
double estimate_noise(const arete_ridge_image *input, int64_t width) {
  enum { PROBES = 4096, STENCIL = 5 };
  const int64_t rows = sample_count(&input->image.grid) / width;
  double differences[PROBES];
  int count = 0;
  for (int probe = 0; width >= STENCIL && probe < PROBES; probe++) {
    const int64_t row = (int64_t)(fmod(probe * 0.7548776662466927, 1) * (double)rows);
    const int64_t column =
        (int64_t)(fmod(probe * 0.5698402909980532, 1) * (double)(width - STENCIL + 1));
    double v[STENCIL];
    read_samples(input, row * width + column, STENCIL, v);
    differences[count] = fabs(v[0] - 4 * v[1] + 6 * v[2] - 4 * v[3] + v[4]);
    count += isfinite(differences[count]) != 0;
  }
  qsort(differences, (size_t)count, sizeof *differences, compare_doubles);
  return count > 0 ? differences[count / 4] / (0.3186 * sqrt(70)) : 0;
}
