#include "Ridges/best_scale.h"
#include "Ridges/scan.h"

float ISA_NAME(strongest_in_tile)(const scale_space *space, const scan_tile *tile, float so_far) {
  sampler source;
  prepare_sampler(space, &source);
  for (int64_t z = tile->lower[2]; z < tile->upper[2]; z++)
    for (int64_t y = tile->lower[1]; y < tile->upper[1]; y++)
      for (int64_t x = tile->lower[0]; x < tile->upper[0]; x += LANES) {
        ridge_sample sample;
        real sigma;
        if (!describe_vector(&source, x + y * source.stride[1] + z * source.stride[2],
                             so_far > 1e-6F ? so_far : 1e-6F, false, &sample, &sigma))
          continue;
        unsigned lanes =
            lanes_at_least(sample.strength, splat(so_far > 1e-6F ? so_far : 1e-6F)) &
            first_lanes(tile->upper[0] - x) &
            lanes_at_least(within_spacings(&source, sample.slope, sample.strength, sigma, 0.87F),
                           splat(0));
        for (; lanes; lanes &= lanes - 1) {
          const int lane = __builtin_ctz(lanes);
          const int64_t index =
              x + lane + space->frame.grid.size[0] * (y + space->frame.grid.size[1] * z);
          if (!is_hole(space, index))
            so_far = fmaxf(so_far, LANE(sample.strength, lane));
        }
      }
  return so_far;
}

void ISA_NAME(describe_tile)(const scale_space *space, const scan_tile *tile, float *strength,
                             float *tubularity) {
  const int64_t *size = space->frame.grid.size;
  const double span = space->range.highest - space->range.lowest;
  sampler source;
  prepare_sampler(space, &source);
  for (int64_t z = tile->lower[2]; z < tile->upper[2]; z++)
    for (int64_t y = tile->lower[1]; y < tile->upper[1]; y++)
      for (int64_t x = tile->lower[0]; x < tile->upper[0]; x += LANES) {
        ridge_sample sample;
        real sigma;
        if (!describe_vector(&source, x + y * source.stride[1] + z * source.stride[2], 1e-6F, false,
                             &sample, &sigma))
          continue;
        for (int lane = 0; lane < LANES && x + lane < tile->upper[0]; lane++) {
          const int64_t index = x + lane + size[0] * (y + size[1] * z);
          if (LANE(sample.strength, lane) > 1e-6F && !is_hole(space, index)) {
            strength[index] = (float)(span * LANE(sample.strength, lane));
            tubularity[index] =
                space->frame.dimensions == 2 ? 1 : fminf(LANE(sample.tubularity, lane), 1);
          }
        }
      }
}
