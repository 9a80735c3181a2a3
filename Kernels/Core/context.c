#include "Core/context.h"
#include "Core/memory.h"
#include "Core/threads.h"
#include "Device/device.h"
#include "Ranks/team.h"

#include <stdarg.h>
#include <stdio.h>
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
    ctx->threads = threads > 0 ? threads : default_threads(ctx->execution.ranks);
    ctx->may_use_device = ctx->execution.backend != ARETE_BACKEND_OPENMP;
    return choose_isa(ctx) && (ctx->execution.backend != ARETE_BACKEND_CUDA || require_device(ctx));
  }
  return refuse(ctx, "Backend is %d, which names none. Set it to Auto.",
                (int)ctx->execution.backend);
}

bool context_begin(context *ctx, const arete_execution *execution, arete_status *status) {
  *status = (arete_status){.backend = ""};
  *ctx = (context){.execution = *execution, .status = status, .threads = 1, .stage_end = 1};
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
  release_all(ctx);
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
  release_all(ctx);
  omp_destroy_lock(&ctx->lock);
  if (failed(ctx))
    ctx->status->warnings[0] = '\0';
  return ctx->status->code;
}

void record_error(context *ctx, arete_code code, const char *format, ...) {
  omp_set_lock(&ctx->lock);
  if (!failed(ctx)) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ctx->status->error, sizeof ctx->status->error, format, arguments);
    va_end(arguments);
    ctx->status->code = code;
    __atomic_store_n(&ctx->failed, 1, __ATOMIC_RELAXED);
  }
  omp_unset_lock(&ctx->lock);
}

void warn(context *ctx, const char *format, ...) {
  char *text = ctx->status->warnings;
  size_t used = strlen(text);
  if (used + 2 >= sizeof ctx->status->warnings)
    return;
  char line[sizeof ctx->status->warnings];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line - used - 1, format, arguments);
  va_end(arguments);
  if (strstr(text, line))
    return;
  if (used > 0)
    text[used++] = '\n';
  memcpy(text + used, line, strlen(line) + 1);
}

void begin_stage(context *ctx, double start, double end) {
  ctx->stage_start = start;
  ctx->stage_end = end;
}

bool keep_going(context *ctx, double fraction) {
  if (failed(ctx))
    return false;
  const bool on_calling_thread = omp_get_level() == ctx->caller_level || omp_get_thread_num() == 0;
  if (!ctx->execution.progress || !on_calling_thread)
    return true;
  const double within = lesser(greater(fraction, 0), 1);
  const double overall = ctx->stage_start + within * (ctx->stage_end - ctx->stage_start);
  return ctx->execution.progress(ctx->execution.user, overall) ||
         fail(ctx, ARETE_STOPPED, "Stopped on request.");
}
