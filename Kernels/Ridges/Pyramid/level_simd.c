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

INLINE real blend(const float *const *rows, const row_filter *filter, int64_t x) {
  real sum = splat(0), present = splat(0);
  for (int k = 0; !filter->has_holes && k < filter->taps; k++)
    sum += filter->weight[k] * load(rows[k] + x);
  if (!filter->has_holes)
    return sum;
  for (int k = 0; k < filter->taps; k++) {
    const real value = load(rows[k] + x);
    const lane_mask is_there = real_abs(value) < INFINITY;
    sum += filter->weight[k] * choose(is_there, value, splat(0));
    present += choose(is_there, splat(filter->weight[k]), splat(0));
  }
  return choose(present > 0, sum / real_max(present, splat(1e-30F)), splat(NAN));
}

void ISA_NAME(blend_rows)(const float *const *rows, row_filter filter, int64_t count,
                          float *target) {
  for (int64_t x = 0; filter.midway == 0 && x < count; x += LANES)
    store(target + x, blend(rows, &filter, x));
  for (int64_t x = 0; filter.midway > 0 && x < count; x += LANES) {
    real f[5];
    UNROLL
    for (int64_t k = 0; k < 5; k++)
      f[k] = blend(rows + k * filter.midway, &filter, x);
    const real before = real_min(f[0], f[2]) - f[1], after = real_min(f[4], f[2]) - f[3];
    store(target + x, f[2] - real_max(before, real_max(after, splat(0))));
  }
}
