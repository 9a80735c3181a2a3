#include "Core/predicates.h"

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

/* Adds the terms in one long integer, whose limbs have room for the carries. */
static int sign_of_sum(const sum_of_products *sum) {
  if (sum->count == 0)
    return 0;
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
  int64_t carry = 0;
  bool any = false;
  for (int i = 0; i < used; i++) {
    carry += limbs[i];
    any |= (uint32_t)carry != 0;
    carry >>= LIMB_BITS;
  }
  return carry < 0 ? -1 : carry > 0 || any;
}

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
  return sign_of_sum(&sum);
}

int orientation(const vec3 *a, const vec3 *b, const vec3 *c, const vec3 *d) {
  const vec3 p = sub3(*b, *a), q = sub3(*c, *a), r = sub3(*d, *a);
  double volume = 0, error = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const double left = p.at[u] * q.at[v], right = p.at[v] * q.at[u];
    volume += r.at[axis] * (left - right);
    error += fabs(r.at[axis]) * (fabs(left) + fabs(right) + 0x1p-950);
  }
  if (fabs(volume) > 0x1p-49 * error + 0x1p-1000)
    return volume > 0 ? 1 : -1;
  for (int axis = 0; axis < 3; axis++)
    if (p.at[axis] == 0 && q.at[axis] == 0 && r.at[axis] == 0)
      return 0;
  sum_of_products sum;
  sum.count = 0;
  add_area(&sum, 1, d->x, 0, a, b, c);
  add_area(&sum, -1, c->x, 0, a, b, d);
  add_area(&sum, 1, b->x, 0, a, c, d);
  add_area(&sum, -1, a->x, 0, b, c, d);
  return sign_of_sum(&sum);
}
