/* Plain loops in place of NVIDIA's libraries, so that gpu-check's own code runs in the tests. */
#include "solver_timings.h"

#include <stdio.h>

double describe_device(void) {
  puts("The tests' device, which is no card. Its bandwidth is not known.");
  return NAN;
}

double time_peer_product(context *ctx, const csr *a, vector x, vector y, int repeats) {
  const double *from = device_address(x.device), began = omp_get_wtime();
  double *to = device_address(y.device);
  for (int run = 0; run < repeats && !failed(ctx); run++)
    for (int32_t row = 0; row < a->rows; row++) {
      to[row] = 0;
      for (int64_t at = a->start[row]; at < a->start[row + 1]; at++)
        to[row] += a->value[at] * from[a->column[at]];
    }
  return (omp_get_wtime() - began) / repeats;
}

double time_peer_dot(context *ctx, vector x, vector y, int repeats, double *result) {
  const double *a = device_address(x.device), *b = device_address(y.device),
               began = omp_get_wtime();
  for (int run = 0; run < repeats && !failed(ctx); run++) {
    *result = 0;
    for (int64_t i = 0; i < x.size; i++)
      *result += a[i] * b[i];
  }
  return (omp_get_wtime() - began) / repeats;
}
