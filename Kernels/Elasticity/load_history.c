#include "Elasticity/load_history.h"
#include "Core/views.h"
#include "Fem/Ranks/distribution.h"

#include <stdio.h>

static bool check_array(context *ctx, const arete_values *own, const arete_values *timed,
                        const char *name, double time) {
  if (!timed->data)
    return true;
  if (!own->data || max64(own->stride, 1) != max64(timed->stride, 1))
    return refuse(ctx,
                  "%s has other components at time %g than at the start. Give it the same at all "
                  "times.",
                  name, time);
  return check_values(ctx, timed);
}

bool check_history(context *ctx, const arete_solid *solid,
                   const arete_elasticity_options *options) {
  for (int k = 0; has_history(options) && k < options->history.count && !failed(ctx); k++) {
    const arete_timed_loads *step = &options->history.steps[k];
    if (!isfinite(step->time) || (k > 0 && !(step->time > step[-1].time)))
      return refuse(ctx, "The loads have a step at time %g. Use finite times that rise.",
                    step->time);
    check_array(ctx, &solid->body_forces, &step->body_forces, "BodyForceArray", step->time);
    for (int index = 0; step->value_arrays && index < solid->condition_count; index++)
      check_array(ctx, &solid->conditions[index].value_array, &step->value_arrays[index],
                  "ValueArray", step->time);
  }
  return !failed(ctx);
}

/* The last one at or before the time. */
static const arete_timed_loads *step_before(const arete_load_history *history, double time) {
  int low = 0;
  for (int high = history->count; high - low > 1;) {
    const int middle = low + (high - low) / 2;
    *(history->steps[middle].time <= time ? &low : &high) = middle;
  }
  return &history->steps[low];
}

static arete_values blend(context *ctx, const arete_values *own, const arete_values *before,
                          const arete_values *after, double weight, int64_t count) {
  before = before && before->data ? before : own;
  after = after && after->data ? after : own;
  if (weight == 0 || before->data == after->data)
    return *before;
  const int numbers = own->stride >= 3 ? 3 : 1;
  double *values = NEW(ctx, double, numbers *count);
  if (!values)
    return *own;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++) {
    const vec3 a = read_tuple(before, i, numbers), b = read_tuple(after, i, numbers);
    for (int k = 0; k < numbers; k++)
      values[numbers * i + k] = a.at[k] + weight * (b.at[k] - a.at[k]);
  }
  return (arete_values){values, ARETE_FLOAT64, numbers};
}

bool interpolate_loads(context *ctx, const arete_load_history *history, double time,
                       arete_solid *solid) {
  time = time_within(history, time);
  const arete_timed_loads *before = step_before(history, time),
                          *after = before + (time > before->time);
  const double weight = after == before ? 0 : (time - before->time) / (after->time - before->time);
  arete_condition *conditions = COPY(ctx, solid->conditions, solid->condition_count);
  solid->body_forces = blend(ctx, &solid->body_forces, &before->body_forces, &after->body_forces,
                             weight, length_of_body_forces(solid));
  for (int index = 0; conditions && index < solid->condition_count; index++)
    conditions[index].value_array = blend(
        ctx, &conditions[index].value_array,
        before->value_arrays ? &before->value_arrays[index] : NULL,
        after->value_arrays ? &after->value_arrays[index] : NULL, weight, points_of_solid(solid));
  solid->conditions = conditions;
  return !failed(ctx);
}

static void name_time(context *ctx, double time) {
  char *text = ctx->status->error;
  const size_t used = strlen(text);
  if (ctx->status->code == ARETE_BAD_INPUT && !ctx->status->shared)
    snprintf(text + used, sizeof ctx->status->error - used, " This is at time %g.", time);
}

bool apply_loads_at(context *ctx, const arete_solid *solid, const arete_load_history *history,
                    double time, elastic_model *model) {
  arete_solid now = *solid;
  arena *lasting = ctx->lasting, blended = {0};
  ctx->lasting = &blended;
  interpolate_loads(ctx, history, time, &now);
  ctx->lasting = lasting;
  if (!failed(ctx) && move_loads(ctx, model->distribution, &now) && !apply_loads(ctx, &now, model))
    name_time(ctx, time);
  model->boundary.solid = local_solid(model->distribution, solid);
  release_arena(ctx, &blended);
  return !failed(ctx);
}

bool apply_all_loads(context *ctx, const arete_solid *solid, elastic_model *model) {
  const arete_load_history *history = &model->options->history;
  if (!has_history(model->options))
    return apply_loads(ctx, solid, model);
  for (int k = 0; k < history->count && keep_going(ctx, (double)k / history->count); k++)
    apply_loads_at(ctx, solid, history, history->steps[k].time, model);
  return !failed(ctx);
}
