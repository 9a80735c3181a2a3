/* The lowest modes of vibration or of buckling. Both solve K x = lambda B x: with the mass for B,
 * lambda is a squared angular frequency, and with the stiffness that the loads take away, it is a
 * factor of those. */
#ifndef ARETE_EIGENMODES_H
#define ARETE_EIGENMODES_H

#include "Elasticity/model.h"
#include "Linear/Eigen/lobpcg.h"

typedef struct eigenmodes {
  int count, rigid_count; /* the rigid ones come first, and have no pair */
  double *values;         /* frequencies, or load factors */
  eigenpairs pairs;
  double least_slender; /* a pair with a lesser value buckles only at strains that are not small */
  double *reactions;    /* a list for each pair that was found; see held_count */
} eigenmodes;

static inline bool has_modes(const arete_elasticity_options *options) {
  return options->analysis == ARETE_MODAL || options->analysis == ARETE_BUCKLING;
}

/* An analysis. Buckling leaves its static solution in the outcome. */
bool find_eigenmodes(context *ctx, elastic_model *model);

/* Gives a copy of the model the options' mode as its outcome. */
bool show_mode(context *ctx, elastic_model *copy);

#endif
