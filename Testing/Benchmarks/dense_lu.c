/* Times the LU factorization beside LAPACK's, in turns, on one random matrix. */
#include "Api/call.h"
#include "Core/grouping.h"
#include "Linear/Direct/lu.h"
#include "Peers/peer.h"

#include <string.h>

void dgetrf_(const int *rows, const int *columns, double *a, const int *stride, int *pivot,
             int *info);

enum { SIZE = 2000, ROUNDS = 11 };

/* Idle threads spin for a while, and would take a core from the other side. */
static void let_threads_sleep(void) { nanosleep(&(struct timespec){0, 300000000}, NULL); }

int main(void) {
  context ctx;
  arete_status status;
  dense_lu ours;
  const int size = SIZE;
  int pivot[SIZE], info = 0;
  double seconds[2][ROUNDS];
  require(context_begin(&ctx, &(arete_execution){0}, &status) && create_lu(&ctx, SIZE, &ours),
          status.error);
  const vector matrix = new_vector(&ctx, (int64_t)SIZE * SIZE, DOUBLE);
  require(!failed(&ctx), status.error);
  for (int round = 0; round < ROUNDS; round++) {
    vector_noise(&ctx, 0, matrix);
    for (int64_t column = 0; column < SIZE; column++)
      memcpy(lu_entry(&ours, 0, column), (double *)matrix.data + column * SIZE,
             SIZE * sizeof(double));
    let_threads_sleep();
    double start = now();
    require(factorize_lu(&ctx, &ours, ""), status.error);
    seconds[0][round] = now() - start;
    let_threads_sleep();
    start = now();
    dgetrf_(&size, &size, matrix.data, &size, pivot, &info);
    seconds[1][round] = now() - start;
  }
  for (int k = 0; k < SIZE; k++)
    require(info == 0 && pivot[k] == ours.pivot[k] + 1, "the pivots differ");
  for (int side = 0; side < 2; side++)
    qsort(seconds[side], ROUNDS, sizeof(double), compare_doubles);
  printf("seconds %g\nopenblas_seconds %g\n", seconds[0][ROUNDS / 2], seconds[1][ROUNDS / 2]);
  return context_end(&ctx) != ARETE_OK;
}
