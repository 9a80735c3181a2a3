#include "Geometry/predicates.h"

#include <stdint.h>
#include <string.h>

enum { LIMB_BITS = 32, MOST_TERMS = 24, PRODUCT_LIMBS = 6, ALL_LIMBS = 3 * 2046 / LIMB_BITS + 8 };

/* A product of three doubles: sign * digits * 2^exponent, up to a common factor. */
typedef struct product {
  uint64_t digits[3];
  int exponent, sign;
} product;

typedef struct sum_of_products {
  product terms[MOST_TERMS];
  int count;
} sum_of_products;

static uint64_t take_apart(double value, product *term) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  const int biased = (int)(bits >> 52 & 2047);
  term->exponent += biased ? biased - 1 : 0;
  term->sign *= bits >> 63 ? -1 : 1;
  return (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(biased != 0) << 52;
}

static void add_product(sum_of_products *sum, int sign, double a, double b, double c) {
  if (a == 0 || b == 0 || c == 0)
    return;
  product *term = &sum->terms[sum->count++];
  *term = (product){.sign = sign};
  const uint64_t x = take_apart(a, term), y = take_apart(b, term), z = take_apart(c, term);
  const __uint128_t two = (__uint128_t)x * y, low = (__uint128_t)(uint64_t)two * z,
                    high = (two >> 64) * z + (low >> 64);
  term->digits[0] = (uint64_t)low;
  term->digits[1] = (uint64_t)high;
  term->digits[2] = (uint64_t)(high >> 64);
}

typedef struct scaled_number {
  double digits;
  int exponent;
} scaled_number;

/* Adds the terms in one long integer, whose limbs have room for the carries, and rounds it. */
static scaled_number add_up(const sum_of_products *sum) {
  if (sum->count == 0)
    return (scaled_number){0, 0};
  int least = sum->terms[0].exponent, most = least;
  for (int i = 1; i < sum->count; i++) {
    least = sum->terms[i].exponent < least ? sum->terms[i].exponent : least;
    most = sum->terms[i].exponent > most ? sum->terms[i].exponent : most;
  }
  const int used = (most - least) / LIMB_BITS + PRODUCT_LIMBS + 1;
  int64_t limbs[ALL_LIMBS];
  memset(limbs, 0, (size_t)used * sizeof *limbs);
  for (const product *term = sum->terms; term < sum->terms + sum->count; term++) {
    const int shift = term->exponent - least;
    int64_t *target = limbs + shift / LIMB_BITS;
    for (int i = 0; i < PRODUCT_LIMBS; i++) {
      const uint64_t shifted = (uint64_t)(uint32_t)(term->digits[i / 2] >> i % 2 * LIMB_BITS)
                               << shift % LIMB_BITS;
      target[i] += term->sign * (int64_t)(uint32_t)shifted;
      target[i + 1] += term->sign * (int64_t)(shifted >> LIMB_BITS);
    }
  }
  const __int128_t enough = (__int128_t)1 << 90;
  __int128_t leading = 0;
  int limb = used;
  while (limb > 0 && leading < enough && leading > -enough)
    leading = leading * ((int64_t)1 << LIMB_BITS) + limbs[--limb];
  return (scaled_number){(double)leading, least + LIMB_BITS * limb};
}

static int sign_of(double value) { return (value > 0) - (value < 0); }

/* Adds factor * (the doubled area of a, b, c as seen along the axis). */
static void add_area(sum_of_products *sum, int sign, double factor, int axis, const vec3 *a,
                     const vec3 *b, const vec3 *c) {
  const int u = (axis + 1) % 3, v = (axis + 2) % 3;
  const vec3 *corner[4] = {a, b, c, a};
  for (int k = 0; k < 3; k++) {
    add_product(sum, sign, factor, corner[k]->at[u], corner[k + 1]->at[v]);
    add_product(sum, -sign, factor, corner[k]->at[v], corner[k + 1]->at[u]);
  }
}

int orientation_along(int axis, const vec3 *a, const vec3 *b, const vec3 *c) {
  const int u = (axis + 1) % 3, v = (axis + 2) % 3;
  const double bu = b->at[u] - a->at[u], bv = b->at[v] - a->at[v], cu = c->at[u] - a->at[u],
               cv = c->at[v] - a->at[v];
  const double left = bu * cv, right = bv * cu;
  if (fabs(left - right) > 0x1p-50 * (fabs(left) + fabs(right)) + 0x1p-1000)
    return left > right ? 1 : -1;
  if ((bu == 0 || cv == 0) && (bv == 0 || cu == 0))
    return 0;
  sum_of_products sum;
  sum.count = 0;
  add_area(&sum, 1, 1, axis, a, b, c);
  return sign_of(add_up(&sum).digits);
}

static inline double rounded_volume(const vec3 *a, const vec3 *b, const vec3 *c, const vec3 *d,
                                    double *bound) {
  const vec3 p = sub3(*b, *a), q = sub3(*c, *a), r = sub3(*d, *a);
  double volume = 0, error = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const double left = p.at[u] * q.at[v], right = p.at[v] * q.at[u];
    volume += r.at[axis] * (left - right);
    error += fabs(r.at[axis]) * (fabs(left) + fabs(right) + 0x1p-950);
  }
  *bound = 0x1p-49 * error + 0x1p-1000;
  return volume;
}

static scaled_number exact_volume(const vec3 *a, const vec3 *b, const vec3 *c, const vec3 *d) {
  sum_of_products sum;
  sum.count = 0;
  add_area(&sum, 1, d->x, 0, a, b, c);
  add_area(&sum, -1, c->x, 0, a, b, d);
  add_area(&sum, 1, b->x, 0, a, c, d);
  add_area(&sum, -1, a->x, 0, b, c, d);
  return add_up(&sum);
}

int orientation(const vec3 *a, const vec3 *b, const vec3 *c, const vec3 *d) {
  double bound;
  const double volume = rounded_volume(a, b, c, d, &bound);
  if (fabs(volume) > bound)
    return sign_of(volume);
  for (int axis = 0; axis < 3; axis++)
    if (b->at[axis] == a->at[axis] && c->at[axis] == a->at[axis] && d->at[axis] == a->at[axis])
      return 0;
  return sign_of(exact_volume(a, b, c, d).digits);
}

double fraction_at_plane(const vec3 plane[3], const vec3 *from, const vec3 *to) {
  double bounds[2];
  const double before = fabs(rounded_volume(plane, plane + 1, plane + 2, from, bounds)),
               whole = before + fabs(rounded_volume(plane, plane + 1, plane + 2, to, bounds + 1));
  if (isfinite(whole) && 0x1p-44 * whole > bounds[0] + bounds[1])
    return before / whole;
  const scaled_number near = exact_volume(plane, plane + 1, plane + 2, from),
                      far = exact_volume(plane, plane + 1, plane + 2, to);
  return 1 / (1 + ldexp(fabs(far.digits / near.digits), far.exponent - near.exponent));
}
