/* The stiffness of the uniform material that could stand for a thresholded image. Tensors are along
 * the world's axes, in the order XX YY ZZ XY YZ XZ, with engineering shear strains. */
#ifndef ARETE_EFFECTIVE_STIFFNESS_H
#define ARETE_EFFECTIVE_STIFFNESS_H

#include "arete/elasticity.h"

typedef enum arete_stiffness_boundary {
  ARETE_STIFFNESS_MIXED,       /* Pahr and Zysset's, 2008 */
  ARETE_STIFFNESS_PERIODIC,    /* on one rank only */
  ARETE_STIFFNESS_DISPLACEMENT /* the faces follow the strain */
} arete_stiffness_boundary;

typedef struct arete_stiffness_options {
  /* The execution, the threshold, the material and the solver. The rest has no effect. */
  arete_elasticity_options elasticity;
  arete_stiffness_boundary boundary;
} arete_stiffness_options;

/* It holds no memory, and is the same on every rank. */
typedef struct arete_stiffness_result {
  double stiffness[6][6];
  /* The inverse, for the stresses that the sample can carry. The second projects a stress, with its
   * shears times the root of 2, on those that it cannot. */
  double compliance[6][6], slack[6][6];
  /* Along X, Y and Z, and then both in XY, YZ and XZ. A ratio is the contraction along its second
   * axis under a pull along its first. Each is 0 where the sample carries no such stress. */
  double youngs_moduli[3], shear_moduli[3], poisson_ratios[3];
  double volume_fraction; /* of the box, with the parts that carry nothing */
  arete_extent box;       /* the samples that count: all but a margin of air */
  double threshold;       /* as applied */
  int64_t degrees_of_freedom, removed_elements;
  int iterations;  /* of all six strains */
  double residual; /* the greatest */
  bool converged;
} arete_stiffness_result;

ARETE_API arete_stiffness_options arete_stiffness_defaults(void);
/* Reads the solid's image and its moduli. */
ARETE_API arete_code arete_find_effective_stiffness(const arete_solid *solid,
                                                    const arete_stiffness_options *options,
                                                    arete_stiffness_result *result,
                                                    arete_status *status);
/* The direction has a length of 1. */
ARETE_API double arete_youngs_modulus_along(const arete_stiffness_result *result,
                                            const double direction[3]);

#endif
