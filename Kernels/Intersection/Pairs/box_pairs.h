/* The search of one set of boxes, as the options ask for it, and the list of its pairs. */
#ifndef ARETE_BOX_PAIRS_H
#define ARETE_BOX_PAIRS_H

#include "Intersection/BroadPhase/box_search.h"

static const double working_bytes_per_box = 20;

bool find_box_pairs(context *ctx, const box_set *set, const arete_box_options *options,
                    box_search *search);
/* For more pairs than MaximumPairs. */
bool refuse_long_list(context *ctx, const arete_box_options *options);

/* Writes the ids, and if the result has room the blocks, from place `at` on. */
typedef void run_exporter(const box_set *set, pair_run run, int64_t at, const arete_box_result *to);
/* Uses the searches' pairs up. The result has their number. */
bool export_pairs(context *ctx, const box_search *searches, int count, run_exporter *export_run,
                  bool with_blocks, arete_box_result *result);

#endif
