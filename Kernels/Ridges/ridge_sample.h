/* What one sample says about ridges (Eberly, Ridges in Image and Data Analysis, 1996).
 *
 * Derivatives are with respect to x / sigma. k1 >= k2 >= k3 are the eigenvalues of the negated
 * Hessian, and e1, e2, e3 their directions. A ridge surface has k1 > 0 and no gradient along e1;
 * a ridge curve has k2 > 0 and no gradient along e1 and e2. */
#ifndef ARETE_RIDGE_SAMPLE_H
#define ARETE_RIDGE_SAMPLE_H

#include "Core/Simd/tensors.h"

INLINE real dot(real3 a, real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE real3 cross(real3 a, real3 b) {
  return (real3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
INLINE real3 scaled(real s, real3 a) { return (real3){s * a.x, s * a.y, s * a.z}; }
INLINE real3 plus(real3 a, real3 b) { return (real3){a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE real3 choose3(lane_mask c, real3 a, real3 b) {
  return (real3){choose(c, a.x, b.x), choose(c, a.y, b.y), choose(c, a.z, b.z)};
}
INLINE real sign_of(real a) { return choose(a >= 0, splat(1), splat(-1)); }

/* per[a] is sigma over the spacing along a. */
INLINE real3 gradient_at(const scalar *f, const int64_t s[3], const scalar per[3]) {
  return (real3){(load(f + 1) - load(f - 1)) * (per[0] / 2),
                 (load(f + s[1]) - load(f - s[1])) * (per[1] / 2),
                 (load(f + s[2]) - load(f - s[2])) * (per[2] / 2)};
}

INLINE real bend(const scalar *f, int64_t a) {
  return (load(f) - load(f + a)) + (load(f) - load(f - a));
}
INLINE real twist(const scalar *f, int64_t a, int64_t b) {
  return (load(f + a - b) - load(f + a + b)) + (load(f - a + b) - load(f - a - b));
}

INLINE symmetric curvature_at(const scalar *f, const int64_t s[3], const scalar per[3]) {
  return (symmetric){bend(f, 1) * (per[0] * per[0]),
                     bend(f, s[1]) * (per[1] * per[1]),
                     bend(f, s[2]) * (per[2] * per[2]),
                     twist(f, 1, s[1]) * (per[0] * per[1] / 4),
                     twist(f, s[1], s[2]) * (per[1] * per[2] / 4),
                     twist(f, 1, s[2]) * (per[0] * per[2] / 4)};
}

/* The lanes where k1 >= threshold, which is where threshold I - m has no Cholesky factor. */
INLINE unsigned lanes_reaching(symmetric m, real threshold) {
  const real first = threshold - m.xx, second = first * (threshold - m.yy) - m.xy * m.xy;
  const real coupling = first * m.yz + m.xy * m.xz;
  const real third = second * (first * (threshold - m.zz) - m.xz * m.xz) - coupling * coupling;
  return lanes_at_least(splat(0), real_min(first, real_min(second, third)));
}

/* The eigenvalues are mean + 2 spread cos(angle + 2 pi n / 3). */
typedef struct spectrum {
  real mean, spread2;
  symmetric deviator;
} spectrum;

INLINE spectrum split_off_mean(symmetric m) {
  const real mean = (m.xx + m.yy + m.zz) * (1.0F / 3);
  const symmetric d = {m.xx - mean, m.yy - mean, m.zz - mean, m.xy, m.yz, m.xz};
  return (spectrum){mean,
                    (d.xx * d.xx + d.yy * d.yy + d.zz * d.zz) * (1.0F / 6) +
                        (d.xy * d.xy + d.yz * d.yz + d.xz * d.xz) * (1.0F / 3),
                    d};
}

/* 2 cos(acos(r) / 3): the largest root of x^3 - 3 x = 2 r. With x = 1 + y it is the root of
 * y sqrt(3 + y) = sqrt(2 + 2 r), a smooth function of the right side; a Chebyshev fit to 1e-7. */
INLINE real largest_root(real r) {
  const real w = real_sqrt(real_max(2 + 2 * r, splat(0)));
  return 1.000000052F +
         w * (0.577346917F +
              w * (-0.055519256F +
                   w * (0.013210352F +
                        w * (-0.003779425F +
                             w * (0.001002955F + w * (-0.000190292F + w * (1.76193163e-05F)))))));
}

/* The deviator, scaled to a spread of 1, and its largest and smallest eigenvalue. */
typedef struct unit_spectrum {
  real spread, largest, smallest;
  symmetric matrix;
} unit_spectrum;

INLINE unit_spectrum solve_spectrum(spectrum s) {
  const real spread = real_sqrt(s.spread2 + 1e-30F), q = 1 / spread;
  const symmetric d = s.deviator, m = {q * d.xx, q * d.yy, q * d.zz, q * d.xy, q * d.yz, q * d.xz};
  const real r = 0.5F * (m.xx * (m.yy * m.zz - m.yz * m.yz) - m.xy * (m.xy * m.zz - m.yz * m.xz) +
                         m.xz * (m.xy * m.yz - m.yy * m.xz));
  return (unit_spectrum){spread, largest_root(r), -largest_root(-r), m};
}

/* Every column of the adjugate of m - value I is the eigenvector; the longest is the most exact. */
INLINE real3 eigenvector(symmetric m, real value) {
  const real a = m.xx - value, b = m.yy - value, c = m.zz - value;
  const symmetric j = {b * c - m.yz * m.yz,    a * c - m.xz * m.xz,    a * b - m.xy * m.xy,
                       m.xz * m.yz - m.xy * c, m.xy * m.xz - a * m.yz, m.xy * m.yz - b * m.xz};
  const real3 of_two = choose3(j.xx >= j.yy, (real3){j.xx, j.xy, j.xz}, (real3){j.xy, j.yy, j.yz});
  const real3 v = choose3(j.zz > real_max(j.xx, j.yy), (real3){j.xz, j.yz, j.zz}, of_two);
  return scaled(1 / real_sqrt(dot(v, v) + 1e-30F), v);
}

typedef struct ridge_sample {
  real strength;   /* k1 */
  real roundness;  /* k2 / k1 */
  real sag;        /* -k3 / k1: large in a gap that the smoothing has carried a ridge across */
  real tubularity; /* also high on a tube's flanks, where the roundness is not */
  real3 normal;    /* e1 */
  real slope;      /* the gradient along e1 */
  real gradient2;  /* its whole length, squared */
  real3 tangent;   /* e3 */
  real3 across;    /* the gradient without its part along e3 */
  real steepness;  /* the gradient along e3, over k1 */
} ridge_sample;

/* The weight of the gradient in the tubularity is one over this. */
static const float flank_scale = 2.5F;

/* The gradient across e1, over k1. */
INLINE real steepness_from(real tubularity, real roundness) {
  const real round = real_max(roundness, splat(0));
  return flank_scale * real_sqrt(real_max(tubularity * tubularity - round * round, splat(0)));
}

/* The last three are left 0 if no lane is as round as `least_roundness`. */
INLINE ridge_sample describe_sample(spectrum s, real3 gradient, float least_roundness) {
  const unit_spectrum unit = solve_spectrum(s);
  const real k1 = s.mean + unit.spread * unit.largest,
             k2 = s.mean - unit.spread * (unit.largest + unit.smallest);
  const real per_k1 = 1 / real_max(k1, splat(1e-12F));
  /* Moves every ridge by a thousandth of sigma, off the grid lines that phantoms like to lie on. */
  const real3 g =
      plus(gradient, scaled(k1, (real3){splat(7.1e-4F), splat(4.3e-4F), splat(5.9e-4F)}));
  const real3 normal = eigenvector(unit.matrix, unit.largest);
  const real slope = dot(g, normal), round = real_max(k2, splat(0));
  const real flank2 =
      real_max(dot(g, g) - slope * slope, splat(0)) * (1 / (flank_scale * flank_scale));
  ridge_sample sample = {.strength = k1,
                         .roundness = k2 * per_k1,
                         .sag = -(s.mean + unit.spread * unit.smallest) * per_k1,
                         .tubularity = real_sqrt(round * round + flank2) * per_k1,
                         .normal = normal,
                         .slope = slope,
                         .gradient2 = dot(g, g),
                         .tangent = {splat(0), splat(0), splat(0)},
                         .across = {splat(0), splat(0), splat(0)},
                         .steepness = splat(0)};
  if (lanes_at_least(sample.roundness, splat(least_roundness))) {
    sample.tangent = eigenvector(unit.matrix, unit.smallest);
    const real along = dot(g, sample.tangent);
    sample.across = plus(g, scaled(-along, sample.tangent));
    sample.steepness = real_abs(along) * per_k1;
  }
  return sample;
}

#endif
