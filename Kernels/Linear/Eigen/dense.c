#include "Linear/Eigen/dense.h"

#include <stdint.h>
#include <string.h>

enum { MOST_SWEEPS = 60 };

static void rotate_rows(int64_t size, double c, double s, double *restrict p, double *restrict q) {
  for (int64_t i = 0; i < size; i++) {
    const double first = p[i];
    p[i] = c * first - s * q[i];
    q[i] = s * first + c * q[i];
  }
}

/* Returns whether the entry was worth a rotation. */
static bool annihilate(int64_t size, int64_t p, int64_t q, double *a, double *vectors) {
  const double pp = a[p * size + p], qq = a[q * size + q], pq = a[p * size + q];
  if (!(fabs(pq) > 1e-16 * sqrt(fabs(pp)) * sqrt(fabs(qq))))
    return false;
  const double ratio = (qq - pp) / (2 * pq),
               t = copysign(1, ratio) / (fabs(ratio) + hypot(ratio, 1)), c = 1 / sqrt(1 + t * t);
  rotate_rows(size, c, c * t, a + p * size, a + q * size);
  rotate_rows(size, c, c * t, vectors + p * size, vectors + q * size);
  a[p * size + p] = pp - t * pq;
  a[q * size + q] = qq + t * pq;
  a[p * size + q] = a[q * size + p] = 0;
  for (int64_t i = 0; i < size; i++) {
    a[i * size + p] = a[p * size + i];
    a[i * size + q] = a[q * size + i];
  }
  return true;
}

/* Jacobi's method, which finds small eigenvalues beside large ones to their own precision. */
void decompose_symmetric(int size, double *matrix, double *values, double *vectors) {
  const int64_t n = size;
  for (int64_t k = 0; k < n * n; k++)
    vectors[k] = k % (n + 1) == 0;
  bool changed = true;
  for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
    changed = false;
    for (int64_t p = 0; p < n; p++)
      for (int64_t q = p + 1; q < n; q++)
        changed |= annihilate(n, p, q, matrix, vectors);
  }
  for (int64_t i = 0; i < n; i++)
    values[i] = matrix[i * (n + 1)];
  for (int64_t i = 0; i < n; i++) {
    int64_t greatest = i;
    for (int64_t k = i + 1; k < n; k++)
      greatest = values[k] > values[greatest] ? k : greatest;
    if (greatest == i)
      continue;
    const double value = values[greatest];
    values[greatest] = values[i];
    values[i] = value;
    rotate_rows(n, 0, 1, vectors + i * n, vectors + greatest * n);
  }
}

/* `scratch` holds the products of each row with the given vectors. */
int orthonormal_basis(int size, const double *products, double least_share, double *basis,
                      double *scratch) {
  const int64_t n = size;
  int count = 0;
  for (int64_t i = 0; i < n; i++) {
    double *own = basis + count * n, *with_given = scratch + count * n;
    memset(own, 0, (size_t)n * sizeof *own);
    memcpy(with_given, products + i * n, (size_t)n * sizeof *own);
    own[i] = 1;
    for (int64_t k = 0; k < count; k++) {
      const double along = dot_rows(size, scratch + k * n, own);
      add_row(size, -along, basis + k * n, own);
      add_row(size, -along, scratch + k * n, with_given);
    }
    const double square = dot_rows(size, own, with_given);
    if (!(square > 0 && square > least_share * products[i * n + i]))
      continue;
    for (int64_t k = 0; k < n; k++) {
      own[k] /= sqrt(square);
      with_given[k] /= sqrt(square);
    }
    count++;
  }
  return count;
}

principal_axes principal_axes_of(const vec3 rows[3]) {
  double matrix[9], vectors[9];
  principal_axes self;
  memcpy(matrix, rows, sizeof matrix);
  decompose_symmetric(3, matrix, self.value.at, vectors);
  memcpy(self.axis, vectors, sizeof vectors);
  return self;
}

vec3 solve_within(const principal_axes *matrix, double least_share, vec3 b) {
  vec3 x = {0};
  for (int k = 0; k < 3; k++)
    if (matrix->value.at[k] > least_share * matrix->value.x)
      x = add_scaled3(x, dot3(matrix->axis[k], b) / matrix->value.at[k], matrix->axis[k]);
  return x;
}
