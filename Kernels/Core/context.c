#include "Core/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

void begin_window(context *ctx, double start, double end) {
  ctx->before_window = start;
  ctx->after_window = 1 - end;
  begin_stage(ctx, 0, 0);
}

void begin_stage(context *ctx, double start, double end) {
  ctx->stage_start = start;
  ctx->stage_end = end;
}

bool keep_going(context *ctx, double fraction) {
  if (failed(ctx))
    return false;
  bool on_calling_thread = true;
  for (int level = omp_get_level(); level > ctx->caller_level; level--)
    on_calling_thread &= omp_get_ancestor_thread_num(level) == 0;
  if (!ctx->execution.progress || !on_calling_thread)
    return true;
  const double within = lesser(greater(fraction, 0), 1);
  const double of_window = ctx->stage_start + within * (ctx->stage_end - ctx->stage_start),
               overall =
                   ctx->before_window + of_window * (1 - ctx->before_window - ctx->after_window);
  ctx->reported = lesser(greater(ctx->reported, overall), 1);
  return ctx->execution.progress(ctx->execution.user, ctx->reported) ||
         fail(ctx, ARETE_STOPPED, "Stopped on request.");
}
