#ifndef ARETE_DISTORTION_H
#define ARETE_DISTORTION_H

#include "Mesh/triangle_mesh.h"

typedef struct distortion {
  int64_t cell_count;
  float *angle, *area;  /* of each input cell; the caller allocates them */
  int64_t flipped;      /* zero area in the map counts, unless the triangle had none */
  double starved_share; /* of the surface, with less than a hundredth of its fair share */
} distortion;

bool measure_distortion(context *ctx, const triangle_mesh *mesh, const float *uv,
                        distortion *result);

#endif
