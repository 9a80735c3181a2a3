#include "Core/Simd/wide.h"
#include "Ridges/Pyramid/level.h"

/* With a NaN, both give their second argument. */
INLINE real extreme(bool greatest, real a, real b) {
  return greatest ? real_max(a, b) : real_min(a, b);
}

INLINE void find_extremes(const float *const given[9], const float reach[8], bool greatest,
                          int64_t count, float *target) {
  const float *rows[9];
  memcpy(rows, given, sizeof rows);
  for (int64_t x = 0; x < count; x += LANES) {
    const real centre = load(rows[4] + x);
    real of_kind[8], result = centre;
    UNROLL
    for (int kind = 0; kind < 8; kind++)
      of_kind[kind] = centre;
    UNROLL
    for (int k = 0; k < 27; k++) {
      const int kind = (k % 3 != 1) + 2 * (k / 3 % 3 != 1) + 4 * (k / 9 != 1);
      of_kind[kind] = extreme(greatest, load(rows[k / 3] + x + k % 3 - 1), of_kind[kind]);
    }
    UNROLL
    for (int kind = 1; kind < 8; kind++)
      result = extreme(greatest, centre + reach[kind] * (of_kind[kind] - centre), result);
    store(target + x, result);
  }
}

void ISA_NAME(extreme_row)(const float *const rows[9], const float reach[8], bool greatest,
                           int64_t count, float *target) {
  if (greatest)
    find_extremes(rows, reach, true, count, target);
  else
    find_extremes(rows, reach, false, count, target);
}

void ISA_NAME(blend_rows)(const float *const *rows, const float *weight, int row_count,
                          bool has_holes, int64_t count, float *target) {
  for (int64_t x = 0; !has_holes && x < count; x += LANES) {
    real sum = splat(0);
    for (int k = 0; k < row_count; k++)
      sum += weight[k] * load(rows[k] + x);
    store(target + x, sum);
  }
  for (int64_t x = 0; has_holes && x < count; x += LANES) {
    real sum = splat(0), present = splat(0);
    for (int k = 0; k < row_count; k++) {
      const real value = load(rows[k] + x);
      const lane_mask is_there = real_abs(value) < INFINITY;
      sum += weight[k] * choose(is_there, value, splat(0));
      present += choose(is_there, splat(weight[k]), splat(0));
    }
    store(target + x, choose(present > 0, sum / real_max(present, splat(1e-30F)), splat(NAN)));
  }
}
