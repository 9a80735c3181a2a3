#include "Api/call.h"
#include "Parallel/Ranks/subdomains.h"

#include <string.h>

arete_code arete_share_machines(arete_ranks *ranks, arete_status *status) {
  context ctx;
  context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_SERIAL, .ranks = ranks}, status);
  join_ranks(&ctx);
  share_machines(&ctx, ranks);
  return context_end(&ctx);
}

arete_code arete_agree(const arete_ranks *ranks, arete_status *status) {
  context ctx = {.execution.ranks = ranks, .status = status, .failed = status->code != ARETE_OK};
  omp_init_lock(&ctx.lock);
  join_ranks(&ctx);
  agree(&ctx);
  omp_destroy_lock(&ctx.lock);
  return status->code;
}

arete_code arete_sum_by_key(const arete_execution *execution, const uint64_t *keys, int32_t *values,
                            int64_t count, arete_status *status) {
  context ctx;
  context_begin(&ctx, execution, status);
  join_ranks(&ctx);
  if (!failed(&ctx) && sum_by_key(&ctx, keys, values, count))
    conclude(&ctx);
  return context_end(&ctx);
}

arete_code arete_move_samples(const arete_ranks *ranks, const arete_extent *present,
                              const arete_extent *own, const void *source,
                              const arete_extent *wanted, void *target, int64_t sample_bytes,
                              arete_status *status) {
  context ctx;
  subdomain_move move;
  context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_SERIAL, .ranks = ranks}, status);
  join_ranks(&ctx);
  if (plan_move(&ctx, *present, *own, *wanted, &move)) {
    move.overlay = true;
    if (extent_count(wanted) > 0)
      memset(target, 0, (size_t)(extent_count(wanted) * sample_bytes));
    move_into(&ctx, &move, source, target, (size_t)sample_bytes);
  }
  return context_end(&ctx);
}
