/* Loads that change during a motion. The model always holds those of one time. */
#ifndef ARETE_LOAD_HISTORY_H
#define ARETE_LOAD_HISTORY_H

#include "Elasticity/model.h"

static inline bool has_history(const arete_elasticity_options *options) {
  return options->analysis == ARETE_DYNAMIC && options->history.count > 0;
}

/* The nearest time within the history, which has the same loads. */
static inline double time_within(const arete_load_history *history, double time) {
  return greater(history->steps[0].time, lesser(time, history->steps[history->count - 1].time));
}

bool check_history(context *ctx, const arete_solid *solid, const arete_elasticity_options *options);

/* The solid with the arrays of that time. They last as long as the call. */
bool interpolate_loads(context *ctx, const arete_load_history *history, double time,
                       arete_solid *solid);

bool apply_loads_at(context *ctx, const arete_solid *solid, const arete_load_history *history,
                    double time, elastic_model *model);

/* apply_loads for every step of the options' history, if there is one, so that all frames get the
 * same errors and warnings. */
bool apply_all_loads(context *ctx, const arete_solid *solid, elastic_model *model);

#endif
