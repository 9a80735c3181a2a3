#include "Ridges/best_scale.h"
#include "Ridges/scan.h"

float ISA_NAME(strongest_in_tile)(const scale_space *space, const scan_tile *tile, float so_far) {
  const sampler source = sampler_of(space);
  const int64_t *size = space->frame.grid.size;
  for (int64_t z = tile->lower[2]; z < tile->upper[2]; z++)
    for (int64_t y = tile->lower[1]; y < tile->upper[1]; y++)
      for (int64_t x = tile->lower[0]; x < tile->upper[0]; x += LANES) {
        real strength = splat(0);
        for (unsigned lanes =
                 first_lanes(tile->upper[0] - x) &
                 lanes_next_to_ridge(&source, x + y * source.stride[1] + z * source.stride[2],
                                     (int32_t[]){(int32_t)x, (int32_t)y, (int32_t)z}, so_far,
                                     &strength);
             lanes; lanes &= lanes - 1)
          if (!is_hole(space, x + lowest_lane(lanes) + size[0] * (y + size[1] * z)))
            so_far = fmaxf(so_far, LANE(strength, lowest_lane(lanes)));
      }
  return so_far;
}

void ISA_NAME(describe_tile)(const scale_space *space, const scan_tile *tile, float *strength,
                             float *tubularity) {
  const sampler source = sampler_of(space);
  const int64_t *size = space->frame.grid.size;
  for (int64_t z = tile->lower[2]; z < tile->upper[2]; z++)
    for (int64_t y = tile->lower[1]; y < tile->upper[1]; y++)
      for (int64_t x = tile->lower[0]; x < tile->upper[0]; x += LANES) {
        real own[2];
        find_response(&source, x + y * source.stride[1] + z * source.stride[2],
                      (int32_t[]){(int32_t)x, (int32_t)y, (int32_t)z}, &own[0], &own[1]);
        for (int lane = 0; lane < LANES && x + lane < tile->upper[0]; lane++)
          if (LANE(own[0], lane) > 0)
            store_response(space, x + lane + size[0] * (y + size[1] * z), LANE(own[0], lane),
                           LANE(own[1], lane), strength, tubularity);
      }
}
