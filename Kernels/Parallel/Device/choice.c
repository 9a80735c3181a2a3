#include "Parallel/Device/choice.h"
#include "arete/ranks.h"

/* Starting a GPU and measuring a feature take about this long. */
static const double trial_seconds = 1;
/* No device saves anything on a shorter job. */
static const double least_seconds = 0.005;
/* A line through two samples is no more exact than this. */
static const double margin = 0.8;

static const device *find_own_device(const context *ctx, char *reason, size_t size) {
  const arete_ranks *ranks = ctx->execution.ranks;
  if (ranks && ranks->local_count > 1)
    choose_card(ranks->local_rank);
  return find_device(reason, size);
}

const device *require_device(context *ctx) {
  char reason[sizeof ctx->device_failure];
  const device *found = find_own_device(ctx, reason, sizeof reason);
  if (!found)
    fail_on_device(ctx, "%s", reason);
  return found;
}

bool resume_device(context *ctx) {
  if (!ctx->device && !(ctx->device = require_device(ctx)))
    return false;
  ctx->status->backend = ctx->device->name;
  return true;
}

/* Only once the CPU has spent as long on the feature as the trial takes, counting this job. The
 * trial then at most doubles the time, and many short jobs get the device too. */
static bool is_worth_a_trial(device_feature feature, double seconds) {
  static double spent[FEATURE_COUNT];
  double total = 0;
  if (seconds < least_seconds)
    return false;
#pragma omp critical(device_record)
  total = spent[feature] += seconds;
  return total >= trial_seconds;
}

static feature_times times_of(const context *ctx, const device *found, device_feature feature) {
  feature_times known;
#pragma omp critical(device_record)
  known = found->record->of[feature];
  if (known.threads == ctx->threads || known.complaint[0])
    return known;
  known.threads = ctx->threads;
  ctx->try_device(found, (int)feature, &known);
#pragma omp critical(device_record)
  found->record->of[feature] = known;
  return known;
}

/* Along the line through both samples, but never falling, and never faster than in proportion. */
static double predict(const double items[2], const double seconds[2], double wanted) {
  const double slope =
      lesser(greater((seconds[1] - seconds[0]) / (items[1] - items[0]), 0), seconds[1] / items[1]);
  return seconds[1] + slope * (wanted - items[1]);
}

bool use_device(context *ctx, device_feature feature, double items, double seconds) {
  if (ctx->device || !ctx->may_use_device || failed(ctx))
    return ctx->device;
  if (ctx->execution.backend == ARETE_BACKEND_CUDA || tests_want_the_device())
    return resume_device(ctx);
  if (!is_worth_a_trial(feature, seconds / ctx->threads) || !has_card())
    return false;
  feature_times known = {0};
  const device *found = find_own_device(ctx, known.complaint, sizeof known.complaint);
  if (found)
    known = times_of(ctx, found, feature);
  if (!known.complaint[0])
    return predict(known.items, known.on_device, items) <
               margin * predict(known.items, known.on_cpu, items) &&
           resume_device(ctx);
  ctx->may_use_device = false;
  warn(ctx, "The graphics card failed a check, so the CPU did the work. %.300s", known.complaint);
  return false;
}
