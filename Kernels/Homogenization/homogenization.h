/* The effective stiffness of a scan. Under each of six unit strains the displacement is that of the
 * strain plus a fluctuation, which the boundary holds or repeats, and which restores the balance.
 * The mean stress is then a column of the stiffness. */
#ifndef ARETE_HOMOGENIZATION_H
#define ARETE_HOMOGENIZATION_H

#include "Core/context.h"
#include "arete/effective_stiffness.h"

bool homogenize(context *ctx, const arete_solid *solid, const arete_stiffness_options *options,
                arete_stiffness_result *result);

#endif
