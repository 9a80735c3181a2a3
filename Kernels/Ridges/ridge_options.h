#ifndef ARETE_RIDGE_OPTIONS_H
#define ARETE_RIDGE_OPTIONS_H

#include "Ridges/scan.h"

/* Checks the input and the options, and sets all of the space that smooth_image needs. */
bool plan_scale_space(context *ctx, const arete_ridge_image *input,
                      const arete_ridge_options *options, scale_space *space);

/* The low and the high threshold of strength, in the space's own values. */
void choose_thresholds(context *ctx, const scale_space *space, const arete_ridge_options *options,
                       double strongest, double thresholds[2]);

scan_settings settings_for(const scale_space *space, const arete_ridge_options *options,
                           double least_strength);

/* In samples: how far from a place the graph is looked at to decide on it. */
int64_t graph_reach(const scale_space *space, int axis);

/* See arete_ridge_margins. */
void find_margins(context *ctx, const arete_grid *whole, const arete_ridge_options *options,
                  int64_t margins[3]);

#endif
