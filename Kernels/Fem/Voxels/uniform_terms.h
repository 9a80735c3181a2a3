/* What a strain that is the same in all voxels needs of the finest level, on the CPU and on the
 * device. */
#ifndef ARETE_UNIFORM_TERMS_H
#define ARETE_UNIFORM_TERMS_H

#include "Core/vec3.h"
#include "Fem/device_kernels.h"

/* The law's coefficients, and then its excess. */
enum { TERMS = VOXEL_COEFFICIENTS + 1 };

/* Of a voxel with factors of 1. */
typedef struct corner_forces {
  double of_term[TERMS][HEX_UNKNOWNS];
} corner_forces;

/* For each term, the sums of the factors, and of those times a field's mean gradient. */
typedef struct weighted_sums {
  double factor[TERMS];
  vec3 along[TERMS][3]; /* the differences along each axis, over the element's four edges */
} weighted_sums;

SHARED void add_voxel_to_sums(const double factor[TERMS], const vec3 u[8], weighted_sums *sums) {
  const vec3 diagonal[4] = {sub3(u[7], u[0]), sub3(u[6], u[1]), sub3(u[5], u[2]), sub3(u[4], u[3])},
             outer = add3(diagonal[0], diagonal[1]), inner = add3(diagonal[2], diagonal[3]),
             along[3] = {add3(sub3(diagonal[0], diagonal[1]), sub3(diagonal[2], diagonal[3])),
                         sub3(outer, inner), add3(outer, inner)};
  for (int term = 0; term < TERMS; term++) {
    sums->factor[term] += factor[term];
    for (int axis = 0; axis < 3; axis++)
      sums->along[term][axis] = add_scaled3(sums->along[term][axis], factor[term], along[axis]);
  }
}

#endif
