/* cuSPARSE, cuBLAS and CUDA's events; see solver_timings.h and job_timings.h. */
#include "Core/memory.h"
#include "job_timings.h"
#include "solver_timings.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <stdio.h>
#include <stdlib.h>

static void require_success(int status, const char *call) {
  if (status == 0)
    return;
  fprintf(stderr, "FAILED with status %d: %s\n", status, call);
  exit(1);
}
#define CHECKED(call) require_success((int)(call), #call)

static double time_when_idle(void) {
  CHECKED(cudaDeviceSynchronize());
  return omp_get_wtime();
}

double describe_device(void) {
  struct cudaDeviceProp card;
  int kilohertz = 0;
  CHECKED(cudaGetDeviceProperties(&card, 0));
  CHECKED(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0));
  const double bandwidth = 2e3 * kilohertz * card.memoryBusWidth / 8;
  printf("%s, compute %d.%d, %.0f GB, %.0f GB/s\n", card.name, card.major, card.minor,
         (double)card.totalGlobalMem / 1e9, bandwidth / 1e9);
  return bandwidth;
}

double time_peer_product(context *ctx, const csr *a, vector x, vector y, int repeats) {
  const int64_t entries = a->start[a->rows];
  const double one = 1, zero = 0;
  int32_t *starts = NEW(ctx, int32_t, a->rows + 1);
  for (int32_t row = 0; starts && row <= a->rows; row++)
    starts[row] = (int32_t)a->start[row];
  device_block *start = UPLOADED(ctx, starts, a->rows + 1),
               *column = UPLOADED(ctx, a->column, entries),
               *value = UPLOADED(ctx, a->value, entries);
  if (failed(ctx))
    return NAN;
  cusparseHandle_t library;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t from, to;
  size_t bytes = 0;
  CHECKED(cusparseCreate(&library));
  CHECKED(cusparseCreateCsr(&matrix, a->rows, a->rows, entries, device_address(start),
                            device_address(column), device_address(value), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  CHECKED(cusparseCreateDnVec(&from, a->rows, device_address(x.device), CUDA_R_64F));
  CHECKED(cusparseCreateDnVec(&to, a->rows, device_address(y.device), CUDA_R_64F));
  CHECKED(cusparseSpMV_bufferSize(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from,
                                  &zero, to, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  device_block *buffer = device_allocate(ctx, (int64_t)bytes, 1);
  double began = time_when_idle();
  for (int run = 0; buffer && run <= repeats; run++) {
    CHECKED(cusparseSpMV(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to,
                         CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, device_address(buffer)));
    began = run == 0 ? time_when_idle() : began;
  }
  const double seconds = (time_when_idle() - began) / repeats;
  CHECKED(cusparseDestroyDnVec(from));
  CHECKED(cusparseDestroyDnVec(to));
  CHECKED(cusparseDestroySpMat(matrix));
  CHECKED(cusparseDestroy(library));
  return seconds;
}

double time_peer_dot(context *ctx, vector x, vector y, int repeats, double *result) {
  device_block *sum = device_allocate(ctx, 1, sizeof *result);
  cublasHandle_t library;
  CHECKED(cublasCreate(&library));
  CHECKED(cublasSetPointerMode(library, CUBLAS_POINTER_MODE_DEVICE));
  double began = time_when_idle();
  for (int run = 0; sum && run <= repeats; run++) {
    CHECKED(cublasDdot(library, (int)x.size, device_address(x.device), 1, device_address(y.device),
                       1, device_address(sum)));
    began = run == 0 ? time_when_idle() : began;
  }
  const double seconds = (time_when_idle() - began) / repeats;
  download(ctx, sum, 0, sizeof *result, result);
  CHECKED(cublasDestroy(library));
  return seconds;
}

static struct {
  cudaEvent_t *events;
  int count, made;
} marks;

int add_time_mark(void) {
  enum { AT_ONCE = 4096 };
  if (marks.count == marks.made) {
    cudaEvent_t *more = realloc(marks.events, (size_t)(marks.made + AT_ONCE) * sizeof(cudaEvent_t));
    require_success(!more, "realloc");
    for (marks.events = more; marks.made < marks.count + AT_ONCE; marks.made++)
      CHECKED(cudaEventCreate(&marks.events[marks.made]));
  }
  CHECKED(cudaEventRecord(marks.events[marks.count], cudaStreamPerThread));
  return marks.count++;
}

double seconds_between_marks(int first, int second) {
  float milliseconds = 0;
  CHECKED(cudaEventSynchronize(marks.events[second]));
  CHECKED(cudaEventElapsedTime(&milliseconds, marks.events[first], marks.events[second]));
  return 1e-3 * milliseconds;
}

void forget_time_marks(void) { marks.count = 0; }
