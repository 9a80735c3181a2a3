/* The diagonal holds the reciprocals of the factor's, and 0 for an unknown that was dropped. */
#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Linear/Direct/cholesky.h"

/* Of the diagonal entry. Rounding leaves about 1e-14 of it where the matrix is singular. */
static const double vanishing_pivot = 1e-11;

INLINE double dot(const double *a, const double *b, int64_t count) {
  real even = splat(0), odd = splat(0);
  int64_t i = 0;
  for (; i + 2 * (int64_t)LANES <= count; i += 2 * (int64_t)LANES) {
    even += load(a + i) * load(b + i);
    odd += load(a + i + LANES) * load(b + i + LANES);
  }
  even += odd;
  double sum = 0;
  for (; i < count; i++)
    sum += a[i] * b[i];
  for (int lane = 0; lane < LANES; lane++)
    sum += LANE(even, lane);
  return sum;
}

INLINE double *entry(const cholesky *self, int64_t row, int64_t column) {
  return self->values + (self->row_start[row] + column);
}

void ISA_NAME(factorize_rows)(cholesky *self, int64_t first, int64_t end) {
  for (int64_t i = first; i < end; i++) {
    const int64_t left = self->first_column[i];
    for (int64_t j = left; j < i; j++) {
      const int64_t from = max64(left, self->first_column[j]);
      const double known = dot(entry(self, i, from), entry(self, j, from), j - from);
      *entry(self, i, j) = (*entry(self, i, j) - known) * *entry(self, j, j);
    }
    double *diagonal = entry(self, i, i);
    const double pivot = *diagonal - dot(entry(self, i, left), entry(self, i, left), i - left);
    *diagonal = pivot > vanishing_pivot * fabs(*diagonal) ? 1 / sqrt(pivot) : 0;
  }
}

void ISA_NAME(substitute)(const cholesky *self, double *x) {
  for (int64_t i = 0; i < self->size; i++) {
    const int64_t left = self->first_column[i];
    x[i] = (x[i] - dot(entry(self, i, left), x + left, i - left)) * *entry(self, i, i);
  }
  for (int64_t i = self->size - 1; i >= 0; i--) {
    const int64_t left = self->first_column[i];
    const double *row = entry(self, i, left), solved = x[i] * *entry(self, i, i);
    x[i] = solved;
#pragma omp simd
    for (int64_t j = left; j < i; j++)
      x[j] -= row[j - left] * solved;
  }
}
