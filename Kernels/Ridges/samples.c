#include "Parallel/Ranks/team.h"
#include "Ridges/scale_space.h"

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

sample_range find_range(context *ctx, const arete_ridge_image *input, sample_range *of_block) {
  const int64_t count = sample_count(&input->image.grid);
  double most[3] = {-INFINITY, -INFINITY, 0}; /* of the negated values, the values and the holes */
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : most)
  for (int64_t first = 0; first < count; first += SAMPLE_BLOCK) {
    double values[SAMPLE_BLOCK];
    sample_range range = {INFINITY, -INFINITY, false};
    read_samples(input, first, min64(SAMPLE_BLOCK, count - first), values);
    ISA_CALL(ctx, widen_range)(values, min64(SAMPLE_BLOCK, count - first), &range);
    of_block[first / SAMPLE_BLOCK] = range;
    most[0] = greater(most[0], -range.lowest);
    most[1] = greater(most[1], range.highest);
    most[2] = greater(most[2], range.has_holes);
  }
  reduce_over_ranks(ctx, most, 3, ARETE_MAXIMUM);
  return (sample_range){-most[0], most[1], most[2] > 0};
}
