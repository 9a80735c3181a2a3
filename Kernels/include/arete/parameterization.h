/* The harmonic map of a disk-shaped surface onto a circle. */
#ifndef ARETE_PARAMETERIZATION_H
#define ARETE_PARAMETERIZATION_H

#include "arete/core.h"

typedef enum arete_weights {
  ARETE_WEIGHTS_AUTOMATIC, /* cotangent, made positive if the map flips a triangle */
  ARETE_WEIGHTS_COTANGENT
} arete_weights;

typedef enum arete_cuts {
  ARETE_CUTS_AUTOMATIC, /* warns where a surface shrinks so much that it needs cutting */
  ARETE_CUTS_TOPOLOGY_ONLY
} arete_cuts;

typedef struct arete_parameterization_options {
  arete_execution execution;
  arete_solver_options solver;
  arete_weights weights;
  arete_cuts cuts;
} arete_parameterization_options;

typedef struct arete_parameterization_result {
  int64_t point_count, cell_count;
  float *uv;               /* [2 point_count], within [0, 1]; (0, 0) for an unused point */
  float *flat_points;      /* [3 point_count]: (u, v, 0) */
  float *angle_distortion; /* [cell_count] largest over smallest stretch; 1 is conformal */
  float *area_distortion;  /* [cell_count] share of the texture over share of the surface */
  int64_t flipped_triangles;
  arete_convergence convergence;
} arete_parameterization_result;

ARETE_API arete_parameterization_options arete_parameterization_defaults(void);
ARETE_API arete_code arete_parameterize(const arete_surface *surface,
                                        const arete_parameterization_options *options,
                                        arete_parameterization_result *result,
                                        arete_status *status);
ARETE_API void arete_parameterization_result_free(arete_parameterization_result *result);

#endif
