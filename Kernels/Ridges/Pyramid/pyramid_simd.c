#include "Ridges/Pyramid/pyramid.h"
#include "Ridges/Pyramid/thick_sample.h"

/* From 0 at 0.7 to 1 at 1.3; and 0 for NaN. */
INLINE real ramp(real x) { return real_min(real_max((x - 0.7F) * (1 / 0.6F), splat(0)), splat(1)); }

bool ISA_NAME(weigh_row)(const weight_rule *rule, const float *top_hat, const float *next_top_hat,
                         int64_t count, float *height) {
  unsigned any = 0;
  for (int64_t x = 0; x < count; x += LANES) {
    const real own = load(height + x);
    const real detail =
        real_max(real_max(crest_share * load(next_top_hat + x), faintest_detail * own),
                 real_min(plain_detail * own, splat(rule->texture)));
    const real weight = ramp(own / rule->least_height) *
                        ramp(2 - load(top_hat + x) / real_max(detail, splat(1e-10F)));
    any |= lanes_where(weight > 0) & first_lanes(count - x);
    store(height + x, weight);
  }
  return any;
}

/* Makes up for the erosion, so that a structure is as strong as a thin one of its contrast. */
static const float gain = 1.15F;

void ISA_NAME(derive_row)(const coarse_grid *self, int64_t row, const float *smooth,
                          const float *weight, const thick_derivatives *coarser, int64_t pitch,
                          int32_t *words) {
  const float *rows[9];
  rows_around(self, smooth, row, rows);
  float per[3];
  for (int axis = 0; axis < 3; axis++)
    per[axis] =
        self->spacing.at[axis] > 0 ? (float)(sigma_of_level(self) / self->spacing.at[axis]) : 0;
  int32_t sample[3] = {0, (int32_t)(y_of_row(self, row) - self->part.lower[1]),
                       (int32_t)(z_of_row(self, row) - self->part.lower[2])};
  for (int64_t x = 0; x < self->width; x += LANES) {
    real own = load(weight + x), pair[2], sigma = splat((float)sigma_of_level(self));
    if (!lanes_where(own > 0))
      continue;
    real f[27];
    UNROLL
    for (int k = 0; k < 27; k++)
      f[k] = gain * load(rows[k / 3] + x + k % 3 - 1);
    real3 g = {(f[14] - f[12]) * (per[0] / 2), (f[16] - f[10]) * (per[1] / 2),
               (f[22] - f[4]) * (per[2] / 2)};
    symmetric c = {(2 * f[13] - f[12] - f[14]) * (per[0] * per[0]),
                   (2 * f[13] - f[10] - f[16]) * (per[1] * per[1]),
                   (2 * f[13] - f[4] - f[22]) * (per[2] * per[2]),
                   (f[11] - f[17] + f[15] - f[9]) * (per[0] * per[1] / 4),
                   (f[7] - f[25] + f[19] - f[1]) * (per[1] * per[2] / 4),
                   (f[5] - f[23] + f[21] - f[3]) * (per[0] * per[2] / 4)};
    thick_place at;
    sample[0] = (int32_t)x;
    if (find_thick_place(coarser, sample, &at, pair)) {
      blend_in_thick(&at, pair[THICK_WEIGHT], &g, &c);
      sigma = (1 - pair[THICK_WEIGHT]) * sigma + pair[THICK_SIGMA];
    }
    const real numbers[2 * THICK_WORDS] = {splat(1), sigma, g.x,  g.y,  g.z,  c.xx,
                                           c.yy,     c.zz,  c.xy, c.yz, c.xz, splat(0)};
    const lane_mask counts =
        (own > 0) & (real_abs(c.xy + c.yz + c.xz + g.x + g.y + g.z) < INFINITY);
    UNROLL
    for (int64_t word = 0; word < THICK_WORDS; word++) {
      const lane_mask packed = pack_numbers(choose(counts, own * numbers[2 * word], splat(0)),
                                            choose(counts, own * numbers[2 * word + 1], splat(0)));
      memcpy(words + word * pitch + x, &packed, sizeof packed);
    }
  }
}
