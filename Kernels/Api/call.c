#include "Api/call.h"
#include "Api/Device/self_check.h"
#include "Core/threads.h"

#include <stdlib.h>
#include <string.h>

static const char *const isa_names[] = {"scalar", "baseline", "avx2", "avx512"};

static isa best_isa(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
    return ISA_AVX512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return ISA_AVX2;
#endif
  return ISA_BASELINE;
}

static bool choose_isa(context *ctx) {
  const isa best = best_isa();
  const char *forced = getenv("ARETE_ISA");
  ctx->isa = best;
  if (!forced || !*forced)
    return true;
  for (isa candidate = ISA_BASELINE; candidate <= ISA_AVX512; candidate++)
    if (strcmp(forced, isa_names[candidate]) == 0) {
      ctx->isa = candidate < best ? candidate : best;
      return true;
    }
  return refuse(ctx,
                "The environment variable ARETE_ISA is '%.40s'. Unset it, or set it to avx512, "
                "avx2 or baseline.",
                forced);
}

static bool choose_backend(context *ctx) {
  const arete_ranks *ranks = ctx->execution.ranks;
  const int threads = ctx->execution.threads;
  if (threads < 0 || threads > ARETE_MAXIMUM_THREADS)
    return refuse(ctx, "Threads is %d. Use 0 (all) or a number up to %d.", threads,
                  ARETE_MAXIMUM_THREADS);
  switch (ctx->execution.backend) {
  case ARETE_BACKEND_SERIAL:
    ctx->status->backend = "Serial";
    ctx->isa = ISA_SCALAR;
    return true;
  case ARETE_BACKEND_SIMD: ctx->status->backend = "SIMD"; return choose_isa(ctx);
  case ARETE_BACKEND_AUTO:
  case ARETE_BACKEND_OPENMP:
  case ARETE_BACKEND_CUDA:
    ctx->status->backend = "OpenMP";
    ctx->threads =
        threads > 0 ? threads : default_threads(ctx->processes, ranks ? ranks->threads : 0);
    ctx->may_use_device = ctx->execution.backend != ARETE_BACKEND_OPENMP;
    return choose_isa(ctx) && (ctx->execution.backend != ARETE_BACKEND_CUDA || require_device(ctx));
  }
  return refuse(ctx, "Backend is %d, which names none. Set it to Auto.",
                (int)ctx->execution.backend);
}

bool context_begin(context *ctx, const arete_execution *execution, arete_status *status) {
  *status = (arete_status){.backend = ""};
  *ctx = (context){.execution = *execution,
                   .status = status,
                   .threads = 1,
                   .stage_end = 1,
                   .processes = execution->ranks ? (int)max64(execution->ranks->local_count, 1) : 1,
                   .try_device = try_feature};
  omp_init_lock(&ctx->lock);
  ctx->caller_level = omp_get_level();
  const bool chosen = choose_backend(ctx) && start_threads(ctx);
  measure_memory(ctx);
  status->threads = ctx->threads;
  status->instruction_set = isa_names[ctx->isa];
  return chosen;
}

bool start_again_on_cpu(context *ctx) {
  if (failed(ctx))
    agree(ctx);
  if (!ctx->device_failure[0] || ctx->execution.backend != ARETE_BACKEND_AUTO || ctx->started_again)
    return false;
  ctx->started_again = true;
  free_arena(&ctx->own);
  arete_status *status = ctx->status;
  *status = (arete_status){
      .backend = "OpenMP", .instruction_set = status->instruction_set, .threads = status->threads};
  ctx->failed = 0;
  ctx->bytes_held = 0;
  ctx->device = NULL;
  ctx->may_use_device = false;
  warn(ctx, "%s The CPU did the work instead.", ctx->device_failure);
  return true;
}

arete_code context_end(context *ctx) {
  if (failed(ctx))
    agree(ctx);
  free_arena(&ctx->own);
  omp_destroy_lock(&ctx->lock);
  if (failed(ctx))
    ctx->status->warnings[0] = '\0';
  return ctx->status->code;
}
