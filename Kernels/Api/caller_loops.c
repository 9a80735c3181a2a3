#include "Api/call.h"

arete_code arete_for_each_range(const arete_execution *execution, int64_t count, int64_t grain,
                                void (*work)(void *user, int64_t first, int64_t end), void *user,
                                arete_status *status) {
  context self, *ctx = &self;
  arete_execution on_host = *execution;
  if (on_host.backend == ARETE_BACKEND_CUDA)
    on_host.backend = ARETE_BACKEND_OPENMP;
  grain = max64(grain, 1);
  if (context_begin(ctx, &on_host, status)) {
    PARALLEL_TASKS(ctx)
    for (int64_t first = 0; first < count; first += grain)
      if (keep_going(ctx, (double)first / (double)count))
        work(user, first, min64(first + grain, count));
    /* Only the calling thread reports, and the others may have left it no range. */
    keep_going(ctx, 1);
  }
  return context_end(ctx);
}
