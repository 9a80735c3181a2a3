/* The two passes over all boxes that periodic axes add. */
#include "Intersection/Periods/periods.h"

void ISA_NAME(survey_batch)(const double *lower, const double *upper, int count,
                            axis_survey *survey) {
  double less_start = survey->less_start, last_start = survey->last_start, end = survey->end,
         size = survey->size;
#pragma omp simd reduction(max : less_start, last_start, end, size)
  for (int i = 0; i < count; i++) {
    const double start = lower[i] <= upper[i] ? lower[i] : -INFINITY,
                 length = upper[i] - lower[i], /* NaN for a box at infinity */
        known = length <= INFINITY ? length : INFINITY;
    less_start = less_start > -lower[i] ? less_start : -lower[i];
    last_start = last_start > start ? last_start : start;
    end = end > upper[i] ? end : upper[i];
    size = size > known ? size : known;
  }
  *survey = (axis_survey){less_start, last_start, end, size};
}

void ISA_NAME(mark_ends)(const double *lower, const double *upper, int count, const rim_rule *rule,
                         uint16_t *restrict ends) {
  const rim_rule own = *rule;
  for (int i = 0; i < count; i++)
    ends[i] |= (uint16_t)((lower[i] <= own.low_end ? own.low_bit : 0) |
                          (upper[i] >= own.high_end ? 2 * own.low_bit : 0));
}
