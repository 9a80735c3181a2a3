/* Plain loops in place of NVIDIA's libraries, so that gpu-check's own code runs in the tests. */
#include "job_timings.h"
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

/* A ring, since the tests' jobs make few. */
enum { MARKS = 1 << 20 };
static double marks[MARKS];
static int mark_count;

int add_time_mark(void) {
  marks[mark_count % MARKS] = omp_get_wtime();
  return mark_count++;
}

double seconds_between_marks(int first, int second) {
  return marks[second % MARKS] - marks[first % MARKS];
}

void forget_time_marks(void) { mark_count = 0; }
