/* What every Arete kernel shares: how to run, how it went, and views of the caller's data.
 *
 * Kernels never modify their input, print, abort or keep global state. Start every options struct
 * from its `_defaults` function, so that a program keeps working when fields are added. */
#ifndef ARETE_CORE_H
#define ARETE_CORE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
#define ARETE_API extern "C" __attribute__((visibility("default")))
#else
#define ARETE_API __attribute__((visibility("default")))
#endif

typedef enum arete_backend {
  ARETE_BACKEND_AUTO,
  ARETE_BACKEND_SERIAL, /* one thread, one element at a time: the reference */
  ARETE_BACKEND_SIMD,   /* one thread */
  ARETE_BACKEND_OPENMP, /* threads and SIMD */
  ARETE_BACKEND_CUDA
} arete_backend;

enum { ARETE_MAXIMUM_THREADS = 1024 };

/* For a threshold, a length or a coordinate that allows it: chosen from the data. It is finite, so
 * that it survives being written as text. */
#define ARETE_AUTOMATIC (-9.9e300)

typedef struct arete_ranks arete_ranks;

typedef struct arete_execution {
  arete_backend backend;
  int threads; /* 0: all that the process may use */
  /* Optional. Called on the calling thread with a fraction in [0, 1]; return false to stop. */
  bool (*progress)(void *user, double fraction);
  void *user;
  const arete_ranks *ranks; /* optional; see ranks.h */
} arete_execution;

typedef enum arete_code {
  ARETE_OK,
  ARETE_BAD_INPUT,
  ARETE_TOO_LARGE, /* past a stated limit, or out of memory */
  ARETE_UNAVAILABLE,
  ARETE_STOPPED
} arete_code;

typedef struct arete_status {
  arete_code code;
  char error[512];     /* the cause and the remedy; empty with ARETE_OK */
  char warnings[2048]; /* one a line */
  const char *backend; /* the one that ran */
  const char *instruction_set;
  int threads;
  double peak_bytes; /* the most that the call held on this rank, with its result */
  bool shared;       /* every rank has this error */
} arete_status;

typedef enum arete_type {
  ARETE_FLOAT32,
  ARETE_FLOAT64,
  ARETE_INT8,
  ARETE_UINT8,
  ARETE_INT16,
  ARETE_UINT16,
  ARETE_INT32,
  ARETE_UINT32,
  ARETE_INT64,
  ARETE_UINT64
} arete_type;

/* One number an item. */
typedef struct arete_values {
  const void *data;
  arete_type type;
  int stride; /* in numbers, from one item to the next; 0 means 1 */
} arete_values;

/* In an array of ignored items: this one is a copy of another rank's. */
enum { ARETE_GHOST = 2 };

typedef struct arete_points {
  const void *xyz;
  arete_type type; /* ARETE_FLOAT32 or ARETE_FLOAT64 */
  int64_t count;
} arete_points;

/* Cell c has the points connectivity[offsets[c]] up to connectivity[offsets[c + 1] - 1]. */
typedef struct arete_cells {
  const void *offsets, *connectivity;
  arete_type type; /* ARETE_INT32 or ARETE_INT64 */
  int64_t count;
} arete_cells;

/* Cells are numbered polygons first, then strips. */
typedef struct arete_surface {
  arete_points points;
  arete_cells polygons, strips;
} arete_surface;

/* Sample (i, j, k) lies at origin + i step[0] + j step[1] + k step[2]; i runs fastest in memory.
 * The three steps must be perpendicular. */
typedef struct arete_grid {
  int64_t size[3];
  double origin[3];
  double step[3][3];
} arete_grid;

/* The samples from `lower` up to, but without, `upper`. */
typedef struct arete_extent {
  int64_t lower[3], upper[3];
} arete_extent;

/* One rank's part of an image. Together the ranks own every sample. */
typedef struct arete_subdomain {
  arete_grid whole;
  arete_extent present, own; /* the samples that the image has, and those that are no ghosts */
} arete_subdomain;

typedef struct arete_image {
  arete_grid grid;
  arete_values values;
  const uint8_t *hidden;            /* optional: not 0 where a sample does not exist */
  const arete_subdomain *subdomain; /* on several ranks */
} arete_image;

typedef enum arete_cycle { ARETE_V_CYCLE, ARETE_F_CYCLE, ARETE_W_CYCLE } arete_cycle;

typedef enum arete_smoother {
  ARETE_SMOOTHER_AUTOMATIC,
  ARETE_SMOOTHER_CHEBYSHEV,
  ARETE_SMOOTHER_GAUSS_SEIDEL,
  ARETE_SMOOTHER_JACOBI,
  ARETE_SMOOTHER_ADI_TRIGS /* alternating lines, for ARETE_BLOCK_MULTIGRID_BICGSTAB */
} arete_smoother;

/* When a solve looks at its residual. Its result is the same with each. */
typedef enum arete_residual_check {
  ARETE_CHECK_AUTOMATIC, /* in every iteration; Secant for cheap ones on a GPU */
  ARETE_CHECK_EVERY_ITERATION,
  ARETE_CHECK_STATIC, /* after every check_interval iterations */
  ARETE_CHECK_SECANT  /* when the last two checks predict the end, within check_interval_range */
} arete_residual_check;

typedef struct arete_solver_options {
  double tolerance; /* of the relative residual */
  int maximum_iterations;
  arete_residual_check residual_check;
  int check_interval, check_interval_range[2];
  bool skip_first_half;    /* no check before half of previous_iterations */
  int previous_iterations; /* of the solve before this one in a sequence */
} arete_solver_options;

typedef struct arete_convergence {
  int iterations;
  double residual; /* |b - A x| / |b|, recomputed in double at the end */
  bool converged;
  int checks;
  int32_t *check_iterations; /* [checks] */
  double *check_residuals;   /* [checks] */
  bool broke_down;           /* the matrix is singular or indefinite, or the method failed on it */
  bool ended_half_way;       /* BiCGStab's last iteration needed its first half only */
} arete_convergence;

/* Runs a loop of the caller's on the kernels' threads, in ranges of `grain` steps, with progress.
 */
ARETE_API arete_code arete_for_each_range(const arete_execution *execution, int64_t count,
                                          int64_t grain,
                                          void (*work)(void *user, int64_t first, int64_t end),
                                          void *user, arete_status *status);

/* Frees one array of a result. To keep an array past its result's `_free`, set its field to NULL
 * and call this later. */
ARETE_API void arete_free(void *array);

/* The bytes that this process may still use, by the machine, its control groups and its limits. */
ARETE_API double arete_available_memory(void);

#endif
