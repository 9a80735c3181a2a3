/* The strain to report where the law's excess acts on a projection of the divergence; see form.h.
 * The divergence at a point then holds an error that the whole law would magnify. */
#ifndef ARETE_EXCESS_H
#define ARETE_EXCESS_H

#include "Fem/recovery.h"

/* The share of the bulk modulus that acts on the projection. */
static inline double share_of_excess(const recovery *job, int32_t element, double ratio) {
  double c[MOST_COEFFICIENTS], swelling[3][3] = {{1}, {0, 1}, {0, 0, 1}}, stress[3][3];
  scaled_row(&job->solved_form, label_of(job->space, element), 1, c);
  const double excess = take_out_excess(&job->solved_form, ratio, c);
  if (excess == 0)
    return 0;
  job->solved_form.law->flux(c, swelling, stress);
  return excess / (excess + (stress[0][0] + stress[1][1] + stress[2][2]) / 9);
}

#endif
