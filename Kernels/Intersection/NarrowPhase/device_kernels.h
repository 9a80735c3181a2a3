/* The device's share of the triangles' tests. */
#ifndef ARETE_TRIANGLES_DEVICE_KERNELS_H
#define ARETE_TRIANGLES_DEVICE_KERNELS_H

#include "Intersection/BroadPhase/device_kernels.h"

/* Copies of the arrays of a triangle_soup. */
typedef struct device_soup {
  device_values xyz, corners;
  device_block *part;
  bool two_meshes;
} device_soup;

typedef struct triangle_kernels {
  /* Leaves the pairs that are not plainly apart. */
  device_pairs (*sift)(context *ctx, const device_soup *soup, device_pairs all);
} triangle_kernels;

#endif
