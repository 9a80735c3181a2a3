/* Periodic axes. The search runs as if there were none. A second, small one then finds the pairs
 * across the borders, between images of the boxes at one end and the boxes at the other. */
#ifndef ARETE_PERIODS_H
#define ARETE_PERIODS_H

#include "Intersection/BroadPhase/box_problem.h"

/* Sets the survey, of this rank's boxes. */
void survey_boxes(context *ctx, box_set *set);

/* Refuses periods that are too short. Where the boxes of all ranks spread over much more than one,
 * it moves copies of them into one. Sets the survey. */
bool fit_into_periods(context *ctx, box_set *set);

/* Whether two boxes may meet on both sides. */
bool is_tight(const box_set *set);

/* Adds to a search that has ended. */
bool search_across_borders(context *ctx, box_search *search);

/* ---- periods_simd.c ---- */

typedef void survey_function(const double *lower, const double *upper, int count,
                             axis_survey *survey);
ISA_DECLARE(survey_function, survey_batch);

/* A box that reaches the low end gets the low bit, and one that reaches the high end the next. */
typedef struct rim_rule {
  double low_end, high_end;
  int low_bit;
} rim_rule;

typedef void mark_ends_function(const double *lower, const double *upper, int count,
                                const rim_rule *rule, uint16_t *ends);
ISA_DECLARE(mark_ends_function, mark_ends);

#endif
