/* Finds the crossings of a vector of samples. The file that includes this defines crossing_sink,
 * and add_crossings(sink, count), which gives room for so many or NULL. */
#include "Ridges/best_scale.h"

#include <assert.h>

/* The fields kept of each sample. The first two are not negative where a sample may take
 * part in that test; the others are up to date only there. */
enum {
  NEAR_SHEET,
  NEAR_CURVE,
  STRENGTH,
  ROUNDNESS,
  SAG,
  TUBULARITY,
  SIGMA,
  SLOPE,
  NORMAL,
  STEEPNESS = NORMAL + 3,
  TANGENT,
  ACROSS = TANGENT + 3
};
static_assert(ACROSS + 3 == SAMPLE_FIELDS, "the scratch space holds every field");

/* Reached along a curve in a gap of about 1.5 sigma, and across a sheet between two fibres. */
static const float deepest_sag = 2, deepest_sheet_sag = 0.62F;
/* The spurs of a terrain fall away faster than any tube does. */
static const float steepest_in_2d = 2;

static const float least_blobness = 0.6F;
/* In the thinnest: where the pyramid's first level has nearly all the say. */
static const float thick_sigma = 1.8F;

/* ---- Where a ridge surface crosses a grid edge, and a ridge curve a grid face. Eigenvectors have
 * no sign, so each test aligns those of its own samples. A verdict depends on that edge or face
 * alone, which is why neighbouring cells always agree. ---- */

/* Positive where the slope changes sign from a to b; `t` is then how far along. */
INLINE real cross_edge(real3 normal_a, real slope_a, real3 normal_b, real slope_b, int axis,
                       real *t) {
  const real cosine = dot(normal_a, normal_b), flip = sign_of(cosine);
  const real3 normal = plus(normal_a, scaled(flip, normal_b));
  const real towards_b = axis == 0 ? normal.x : axis == 1 ? normal.y : normal.z;
  const lane_mask changes = sign_of(slope_a) * sign_of(slope_b) * flip < 0;
  /* Seen along an edge that runs through the sheet, a ridge rises and then falls. */
  const lane_mask is_crest = (real_abs(towards_b) < 1) | (towards_b * sign_of(slope_a) > 0);
  *t = real_abs(slope_a) / (real_abs(slope_a) + real_abs(slope_b) + 1e-30F);
  return choose(changes & is_crest & (real_abs(cosine) > 0.5F), splat(1), splat(-1));
}

/* Positive if the gradient across the curve winds once around the triangle, whose barycentric
 * weights it then gives. turn[i] is its turn about the tangent along the edge opposite corner i. */
INLINE real pierce_triangle(const real turn[3], real least_dot, real weight[3]) {
  const real lowest = real_min(turn[0], real_min(turn[1], turn[2])),
             highest = real_max(turn[0], real_max(turn[1], turn[2]));
  const lane_mask pierced = ((lowest > 0) | (highest <= 0)) & (least_dot < 0);
  const real sum = real_abs(turn[0]) + real_abs(turn[1]) + real_abs(turn[2]) + 1e-35F;
  for (int i = 0; i < 3; i++)
    weight[i] = real_abs(turn[i]) / sum;
  return choose(pierced, splat(1), splat(-1));
}

/* The corners go around the face. Positive where a curve passes through it. */
INLINE real cross_face(const real3 across[4], const real3 unaligned[4], real weight[4]) {
  real3 tangent[4];
  UNROLL
  for (int i = 0; i < 4; i++)
    tangent[i] = scaled(sign_of(dot(unaligned[0], unaligned[i])), unaligned[i]);
  real turn[5], dots[5], agreement = splat(1);
  UNROLL
  for (int edge = 0; edge < 5; edge++) {
    const int a = edge % 4, b = edge == 4 ? 2 : (edge + 1) % 4;
    turn[edge] = dot(cross(across[a], across[b]), plus(tangent[a], tangent[b]));
    dots[edge] = dot(across[a], across[b]);
    agreement = real_min(agreement, dot(tangent[a], tangent[b]));
  }
  real w012[3], w023[3];
  const real turn012[3] = {turn[1], -turn[4], turn[0]};
  const real first = pierce_triangle(turn012, real_min(dots[4], real_min(dots[0], dots[1])), w012);
  const real second =
      pierce_triangle(turn + 2, real_min(dots[4], real_min(dots[2], dots[3])), w023);
  weight[0] = choose(first > 0, w012[0], w023[0]);
  weight[1] = choose(first > 0, w012[1], splat(0));
  weight[2] = choose(first > 0, w012[2], w023[1]);
  weight[3] = choose(first > 0, splat(0), w023[2]);
  return real_min(-first * second, agreement - 0.3F);
}

/* ---- The search ---- */

INLINE real field(const crossing_scan *self, const float *at, int name) {
  return load(at + name * self->pitch);
}
INLINE real3 field3(const crossing_scan *self, const float *at, int name) {
  return (real3){field(self, at, name), field(self, at, name + 1), field(self, at, name + 2)};
}

INLINE void describe_for_crossings(const crossing_scan *self, int64_t at, const int32_t index[3],
                                   float *fields) {
  /* A crossing is judged by its own strength, which may exceed that of one of its samples. */
  const float threshold = self->settings.least_strength / 2;
  const int64_t pitch = self->pitch;
  ridge_sample s;
  real sigma;
  if (!describe_vector(&self->source, at, index, threshold, true, &s, &sigma)) {
    store(fields + NEAR_SHEET * pitch, splat(-1));
    store(fields + NEAR_CURVE * pitch, splat(-1));
    return;
  }
  const real strong = s.strength - real_max(splat(threshold),
                                            least_for_gradient(&self->source, s.gradient2, sigma));
  const real near_sheet =
      within_spacings(&self->source, s.slope, s.strength, sigma, self->sheet_spacings);
  const real round_enough = real_min(strong, s.roundness - self->source.least_roundness);
  const real values[SAMPLE_FIELDS] = {real_min(strong, near_sheet),
                                      round_enough,
                                      s.strength,
                                      s.roundness,
                                      s.sag,
                                      s.tubularity,
                                      sigma,
                                      s.slope,
                                      s.normal.x,
                                      s.normal.y,
                                      s.normal.z,
                                      s.steepness,
                                      s.tangent.x,
                                      s.tangent.y,
                                      s.tangent.z,
                                      s.across.x,
                                      s.across.y,
                                      s.across.z};
  UNROLL
  for (int name = 0; name < STEEPNESS; name++)
    store(fields + name * pitch, values[name]);
  if (!lanes_at_least(round_enough, splat(0)))
    return;
  UNROLL
  for (int name = STEEPNESS; name < SAMPLE_FIELDS; name++)
    store(fields + name * pitch, values[name]);
  store(fields + NEAR_CURVE * pitch,
        real_min(round_enough, within_spacings(&self->source, real_sqrt(dot(s.across, s.across)),
                                               s.strength, sigma, 3)));
}

INLINE real blend(const crossing_scan *self, const float *const *corner, const real *weight,
                  int count, int name) {
  real sum = splat(0);
  UNROLL
  for (int i = 0; i < count; i++)
    sum += weight[i] * field(self, corner[i], name);
  return sum;
}

/* Appends the crossings of an edge (two corners) or a face (four) that pass the thresholds. */
INLINE void report(const crossing_scan *self, struct crossing_sink *sink, const int32_t sample[3],
                   int axis, const float *const *corner, const real *weight, int count,
                   const real offset[3], unsigned lanes) {
  const bool on_face = count == 4;
  const real strength = blend(self, corner, weight, count, STRENGTH),
             sag = blend(self, corner, weight, count, SAG),
             sigma = blend(self, corner, weight, count, SIGMA);
  const real tubularity = blend(self, corner, weight, count, on_face ? ROUNDNESS : TUBULARITY);
  real steepness = on_face ? blend(self, corner, weight, count, STEEPNESS) : splat(0);
  if (!on_face && self->flat)
    steepness = steepness_from(tubularity, blend(self, corner, weight, count, ROUNDNESS));
  /* The curvature along the curve, over the least across it. */
  const real blobness = on_face      ? -sag / real_max(tubularity, splat(1e-6F))
                        : self->flat ? blend(self, corner, weight, count, ROUNDNESS)
                                     : splat(0);
  lanes &= lanes_at_least(strength, splat(self->settings.least_strength));
  lanes &= on_face ? lanes_at_least(tubularity, splat(self->settings.least_roundness))
                   : lanes_at_least(splat(self->settings.most_tubularity), tubularity);
  /* Erosion makes a blob of any broad swell, and thick lines are bridged over a long way. */
  if (self->source.scale_count == 1)
    lanes &= lanes_at_least(splat(thick_sigma * self->source.thinnest_sigma), sigma) |
             lanes_at_least(splat(least_blobness * least_blobness),
                            steepness * steepness + blobness * real_max(blobness, splat(0)));
  crossing *added = lanes ? add_crossings(sink, count_lanes(lanes)) : NULL;
  for (; added && lanes; lanes &= lanes - 1) {
    const int l = lowest_lane(lanes);
    *added++ = (crossing){
        {sample[0] + l, sample[1], sample[2]},
        (uint8_t)axis,
        on_face,
        (uint8_t)(LANE(steepness, l) > (self->flat ? steepest_in_2d : 1) ? STEEP
                  : LANE(blobness, l) > least_blobness                   ? IN_BLOB
                                                                         : ON_CREST),
        LANE(sag, l) > (on_face || self->flat || self->one_width ? deepest_sag : deepest_sheet_sag),
        {LANE(offset[0], l), LANE(offset[1], l), LANE(offset[2], l)},
        LANE(strength, l),
        LANE(tubularity, l),
        LANE(sigma, l)};
  }
}

INLINE void test_edges(const crossing_scan *self, struct crossing_sink *sink,
                       const int32_t sample[3], int axis, const float *a, const float *b,
                       unsigned lanes) {
  lanes &= lanes_at_least(field(self, b, NEAR_SHEET), splat(0));
  if (!lanes)
    return;
  real t;
  lanes &= lanes_at_least(cross_edge(field3(self, a, NORMAL), field(self, a, SLOPE),
                                     field3(self, b, NORMAL), field(self, b, SLOPE), axis, &t),
                          splat(0));
  if (!lanes)
    return;
  real offset[3] = {splat(0), splat(0), splat(0)};
  offset[axis] = t;
  const float *const ends[2] = {a, b};
  const real weight[2] = {1 - t, t};
  report(self, sink, sample, axis, ends, weight, 2, offset, lanes);
}

SHARED void test_faces(const crossing_scan *self, struct crossing_sink *sink,
                       const int32_t sample[3], int axis, const float *const corner[4],
                       unsigned lanes) {
  real3 across[4], tangent[4];
  for (int i = 0; i < 4; i++) {
    across[i] = field3(self, corner[i], ACROSS);
    tangent[i] = field3(self, corner[i], TANGENT);
  }
  real weight[4], offset[3];
  lanes &= lanes_at_least(cross_face(across, tangent, weight), splat(0));
  if (!lanes)
    return;
  UNROLL
  for (int k = 0; k < 3; k++)
    offset[k] = k == axis ? splat(0) : weight[2] + (k == (axis + 1) % 3 ? weight[1] : weight[3]);
  report(self, sink, sample, axis, corner, weight, 4, offset, lanes);
}

/* Without a branch, since most faces fail here. A crossing is no rounder than its corners. */
INLINE unsigned faces_near_curve(const crossing_scan *self, const float *const corner[4]) {
  real near = field(self, corner[0], NEAR_CURVE), roundest = field(self, corner[0], ROUNDNESS);
  UNROLL
  for (int i = 1; i < 4; i++) {
    near = real_min(near, field(self, corner[i], NEAR_CURVE));
    roundest = real_max(roundest, field(self, corner[i], ROUNDNESS));
  }
  return lanes_at_least(near, splat(0)) &
         lanes_at_least(roundest, splat(self->settings.least_roundness));
}

/* Of the edges and faces that begin at the `inside` lanes. step[a] leads to the fields of the next
 * sample along a. */
INLINE void test_vector(const crossing_scan *self, struct crossing_sink *sink,
                        const int64_t size[3], const int32_t sample[3], unsigned inside,
                        const float *at, const int64_t step[3]) {
  const unsigned sheets = self->settings.most_tubularity < 0
                              ? 0
                              : inside & lanes_at_least(field(self, at, NEAR_SHEET), splat(0));
  const unsigned curves = inside & lanes_at_least(field(self, at, NEAR_CURVE), splat(0));
  if (!(sheets | curves))
    return;
  const unsigned has_next[3] = {first_lanes(size[0] - 1 - sample[0]),
                                sample[1] + 1 < size[1] ? ~0U : 0,
                                sample[2] + 1 < size[2] ? ~0U : 0};
  UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    if (sheets & has_next[axis])
      test_edges(self, sink, sample, axis, at, at + step[axis], sheets & has_next[axis]);
    if (curves & has_next[u] & has_next[v]) {
      const float *const corner[4] = {at, at + step[u], at + step[u] + step[v], at + step[v]};
      const unsigned faces = curves & has_next[u] & has_next[v] & faces_near_curve(self, corner);
      if (faces)
        test_faces(self, sink, sample, axis, corner, faces);
    }
  }
}
