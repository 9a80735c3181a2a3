#ifndef ARETE_LOAD_CASES_H
#define ARETE_LOAD_CASES_H

#include "Homogenization/specimen.h"

/* Sets the stiffness, along the image's axes, and what the result says of the solves. */
bool solve_load_cases(context *ctx, const specimen *sample, const arete_elasticity_options *options,
                      arete_stiffness_result *result);

#endif
