/* One call of a kernel: its backend, its memory, its first error and its progress. */
#ifndef ARETE_CONTEXT_H
#define ARETE_CONTEXT_H

#include "Core/Simd/isa.h"
#include "arete/core.h"

#include <math.h>
#include <omp.h>
#include <stddef.h>

/* Blocks of memory that end together. Start from all zeros. */
typedef struct arena {
  struct memory_block *blocks;
  double bytes;
} arena;

struct feature_times;

/* The ranks and the device are handles, which only Parallel/ looks into. */
typedef struct context {
  arete_execution execution;
  const arete_ranks *ranks; /* if the call is collective, and there are several */
  arete_status *status;
  int threads;
  int processes; /* that share the machine */
  bool oversubscribed;
  enum isa isa;
  int failed;
  int caller_level; /* of OpenMP nesting: the caller may itself be in a parallel region */
  omp_lock_t lock;  /* guards the status and the list of blocks */
  arena own;
  arena *lasting; /* if set, new blocks go there, and outlive the call */
  double bytes_held, bytes_available;
  unsigned large_blocks;
  double stage_start, stage_end;
  double before_window, after_window; /* the shares of the call that lie outside it */
  double reported;
  bool may_use_device, started_again;
  const struct device *device; /* once use_device has chosen it */
  void (*try_device)(const struct device *found, int feature, struct feature_times *times);
  char device_failure[256];
} context;

/* The threads for the next parallel region: ctx->threads, or fewer while other processes take some
 * of the cores. Size memory for each thread by ctx->threads. */
int team_size(const context *ctx);
static inline int team_within(const context *ctx, int64_t most) {
  const int team = team_size(ctx);
  return team < most ? team : (int)most;
}

#define PRAGMA(text) _Pragma(#text)
/* For many small iterations. Not static, so that a core that is slow or busy holds nobody up. */
#define PARALLEL_FOR(ctx) PRAGMA(omp parallel for schedule(guided) num_threads(team_size(ctx)))
/* For few, large iterations of unequal cost. */
#define PARALLEL_TASKS(ctx) PRAGMA(omp parallel for schedule(dynamic) num_threads(team_size(ctx)))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Only the first error is kept. Safe on any thread. */
void record_error(context *ctx, arete_code code, const char *format, ...) PRINTF_LIKE(3);
#define fail(...) (record_error(__VA_ARGS__), false)
#define refuse(ctx, ...) fail(ctx, ARETE_BAD_INPUT, __VA_ARGS__)
void warn(context *ctx, const char *format, ...) PRINTF_LIKE(2);

/* For an enumeration whose values run from 0 to `last`. */
static inline bool check_choice(context *ctx, const char *name, unsigned value, unsigned last) {
  return value <= last ||
         refuse(ctx, "%s is %d, which names none. Choose one from its list.", name, (int)value);
}

/* `kind` is what the message asks for: a "number", a "length". */
static inline bool check_nonnegative(context *ctx, const char *name, double value,
                                     const char *kind) {
  return (value >= 0 && isfinite(value)) ||
         refuse(ctx, "%s is %g. Use a finite %s of 0 or more.", name, value, kind);
}

static inline bool failed(const context *ctx) {
  return __atomic_load_n(&ctx->failed, __ATOMIC_RELAXED);
}

/* For work whose stages repeat: the share of the whole call that the following stages divide. It
 * starts as all of it. */
void begin_window(context *ctx, double start, double end);
/* The share of the window that the following reports of progress cover. */
void begin_stage(context *ctx, double start, double end);
/* Reports progress within the stage, never less than before; false once the call has failed or was
 * stopped. Safe on any thread of a parallel loop. */
bool keep_going(context *ctx, double fraction);

SHARED int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
SHARED int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
SHARED int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
/* Unlike fmin and fmax, these compile to one instruction. */
SHARED double lesser(double a, double b) { return a < b ? a : b; }
SHARED double greater(double a, double b) { return a > b ? a : b; }

#endif
