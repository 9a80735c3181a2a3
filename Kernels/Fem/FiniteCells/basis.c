#include "Fem/FiniteCells/basis.h"

#include <string.h>

enum { POWERS = 2 * DEGREE + 1, CODES = POWERS * POWERS * POWERS };

static int power_in(int code, int axis) {
  return (axis == 0 ? code : axis == 1 ? code / POWERS : code / POWERS / POWERS) % POWERS;
}

/* Powers of 1 do not count towards the degree. */
static bool is_monomial(int code) {
  int degree = 0;
  for (int axis = 0; axis < 3; axis++)
    degree += power_in(code, axis) > 1 ? power_in(code, axis) : 0;
  return degree <= DEGREE;
}

static double factorial(int n) { return n > 1 ? n * factorial(n - 1) : 1; }

static int list_by_degree(const bool *wanted, int *codes, int count) {
  for (int degree = 0; degree < 3 * POWERS; degree++)
    for (int code = 0; code < CODES; code++)
      if (wanted[code] && power_in(code, 0) + power_in(code, 1) + power_in(code, 2) == degree)
        codes[count++] = code;
  return count;
}

static void list_moments(basis *self) {
  static const int step[3] = {1, POWERS, POWERS * POWERS};
  bool wanted[CODES];
  int codes[CODES] = {0}, index[CODES] = {0};
  for (int code = 0; code < CODES; code++)
    wanted[code] = is_monomial(code);
  list_by_degree(wanted, codes, 0);
  for (int k = 0; k < TERMS * TERMS; k++)
    wanted[codes[k / TERMS] + codes[k % TERMS]] = !is_monomial(codes[k / TERMS] + codes[k % TERMS]);
  list_by_degree(wanted, codes, TERMS);
  for (int m = 0; m < MOMENTS; m++) {
    int degree = 0;
    index[codes[m]] = m;
    self->simplex_factor[m] = 1;
    for (int axis = 0; axis < 3; axis++) {
      const int power = power_in(codes[m], axis);
      self->power[m][axis] = (uint8_t)power;
      self->lower[m][axis] = (uint8_t)(power > 0 ? index[codes[m] - step[axis]] : MOMENTS);
      self->simplex_factor[m] *= factorial(power);
      degree += power;
    }
    self->simplex_factor[m] /= factorial(degree + 3);
  }
  for (int m = 0; m < TERMS; m++) {
    self->first_axis[m] = self->power[m][0] ? 0 : self->power[m][1] ? 1 : 2;
    for (int other = 0; other < TERMS; other++)
      self->product[m][other] = (uint8_t)index[codes[m] + codes[other]];
  }
}

/* Gauss-Jordan, on the monomials' values at the nodes beside the identity. */
static void find_shapes(basis *self) {
  double rows[TERMS][2 * TERMS] = {{0}}, spare[2 * TERMS];
  for (int node = 0; node < TERMS; node++) {
    const uint8_t *at = self->place[node];
    find_monomials(self,
                   sub3(scale3(1.0 / DEGREE, make3(at[0], at[1], at[2])), make3(0.5, 0.5, 0.5)),
                   rows[node]);
    rows[node][TERMS + node] = 1;
  }
  for (int m = 0; m < TERMS; m++) {
    int best = m;
    for (int row = m; row < TERMS; row++)
      best = fabs(rows[row][m]) > fabs(rows[best][m]) ? row : best;
    for (int k = 0; k < 2 * TERMS; k++)
      spare[k] = rows[best][k] / rows[best][m];
    memmove(rows[best], rows[m], sizeof spare);
    for (int row = 0; row < TERMS; row++)
      for (int k = 2 * TERMS - 1; k >= m; k--)
        rows[row][k] -= rows[row][m] * spare[k];
    memcpy(rows[m], spare, sizeof spare);
  }
  /* The coefficients are whole multiples of a power of two, which makes the sum of the shapes 1. */
  for (int k = 0; k < TERMS * TERMS; k++)
    self->shape[k / TERMS][k % TERMS] = round(rows[k / TERMS][TERMS + k % TERMS] * 1024) / 1024;
}

void make_basis(basis *self) {
  enum { SIDE = DEGREE + 1 };
  list_moments(self);
  for (int code = 0, count = 0; code < SIDE * SIDE * SIDE; code++) {
    const uint8_t at[3] = {(uint8_t)(code % SIDE), (uint8_t)(code / SIDE % SIDE),
                           (uint8_t)(code / SIDE / SIDE)};
    if ((at[0] % DEGREE > 0) + (at[1] % DEGREE > 0) + (at[2] % DEGREE > 0) <= 1)
      memcpy(self->place[count++], at, sizeof at);
  }
  find_shapes(self);
}

/* Taylor's shift by Horner's scheme, along one axis after another. */
void shift_shapes(const basis *self, vec3 point, double shape[TERMS][TERMS]) {
  double shifted[TERMS][TERMS];
  memcpy(shifted, self->shape, sizeof shifted);
  for (int axis = 0; axis < 3; axis++)
    for (int lowest = 0; lowest < DEGREE; lowest++)
      for (int m = TERMS - 1; m > 0; m--)
        for (int node = 0; self->power[m][axis] > lowest && node < TERMS; node++)
          shifted[self->lower[m][axis]][node] += point.at[axis] * shifted[m][node];
  for (int k = 0; k < TERMS * TERMS; k++)
    shape[k % TERMS][k / TERMS] = shifted[k / TERMS][k % TERMS];
}
