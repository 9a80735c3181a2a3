#include "Linear/Krylov/krylov.h"

enum { STEPS = 10 };

/* Bisection: a shift lies above every eigenvalue if it makes the matrix negative definite. */
static double largest_of_tridiagonal(const double *diagonal, const double *beside, int size) {
  double lower = 1, upper = 1;
  for (int i = 0; i < size; i++)
    upper = greater(upper, diagonal[i] + beside[i] + beside[i + 1]);
  while (upper - lower > 1e-4 * upper) {
    const double shift = (lower + upper) / 2;
    double pivot = -1;
    for (int i = 0; i < size && pivot < 0; i++)
      pivot = diagonal[i] - shift - beside[i] * beside[i] / pivot;
    *(pivot < 0 ? &upper : &lower) = shift;
  }
  return upper;
}

/* Lanczos in the inner product of D^-1, on vectors that are not normalised: |v| is beside[i]. */
double estimate_largest_eigenvalue(context *ctx, linear_map matrix, halo *shared,
                                   vector inverse_diagonal) {
  const int64_t size = inverse_diagonal.size;
  const precision kind = inverse_diagonal.precision;
  const bool there = inverse_diagonal.device;
  vector v = new_vector_on(ctx, there, size, kind),
         previous = new_vector_on(ctx, there, size, kind);
  const vector z = new_vector_on(ctx, there, size, kind),
               product = new_vector_on(ctx, there, size, kind);
  const number sum = new_number(ctx, z, shared);
  if (failed(ctx))
    return 1;
  /* Starting from A times noise keeps rows with a tiny diagonal from taking all the weight. */
  vector_noise(ctx, 0, z);
  apply_and_sum(ctx, matrix, shared, z, v);
  double diagonal[STEPS] = {0}, beside[STEPS + 1] = {0}, previous_length = 1;
  int steps = 0;
  for (; steps < STEPS && keep_going(ctx, 0); steps++) {
    vector_multiply(ctx, inverse_diagonal, v, z);
    const double length = sqrt(read_dot(ctx, sum, v, z));
    if (!(length > (steps > 0 ? 1e-4 : 0)))
      break;
    beside[steps] = steps > 0 ? length : 0;
    apply_and_sum(ctx, matrix, shared, z, product);
    diagonal[steps] = read_dot(ctx, sum, product, z) / (length * length);
    vector_combine(ctx, 1 / length, product, -beside[steps] / previous_length, previous);
    vector_combine(ctx, -diagonal[steps] / length, v, 1, previous);
    const vector next = previous;
    previous = v;
    v = next;
    previous_length = length;
  }
  RELEASE_VECTORS(ctx, v, previous, z, product);
  release_number(ctx, sum);
  return largest_of_tridiagonal(diagonal, beside, steps);
}
