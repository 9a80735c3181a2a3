#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Ridges/scale_space.h"

void ISA_NAME(widen_range)(const double *values, int64_t count, sample_range *range) {
  real lowest = splat(range->lowest), highest = splat(range->highest), holes = splat(0);
  for (int64_t i = 0; i < count; i += LANES) {
    real value = splat(values[i]);
    if (i + LANES <= count)
      value = load(values + i);
    else
      for (int lane = 1; i + lane < count; lane++)
        LANE(value, lane) = values[i + lane];
    /* 0 for a number and NaN for a hole, which then loses every comparison. */
    const real hole = value * 0;
    holes += hole;
    lowest = real_min(value + hole, lowest);
    highest = real_max(value + hole, highest);
  }
  for (int lane = 0; lane < LANES; lane++) {
    range->lowest = lesser(range->lowest, LANE(lowest, lane));
    range->highest = greater(range->highest, LANE(highest, lane));
    range->has_holes |= isnan(LANE(holes, lane)) != 0;
  }
}
