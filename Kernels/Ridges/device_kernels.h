/* The device's share of the ridges. */
#ifndef ARETE_RIDGES_DEVICE_KERNELS_H
#define ARETE_RIDGES_DEVICE_KERNELS_H

#include "Parallel/Device/device.h"
#include "Ridges/crossing.h"

/* Along one axis, between two dense arrays. A sample's place in the source is its own plus `shift`;
 * past the source's ends, the outer samples repeat. */
typedef struct convolution {
  const device_block *source, *weights;
  device_block *target;
  int axis, radius;
  int64_t source_size[3], target_size[3], shift;
} convolution;

/* The planes [first, end) of the image, and the smoothed volumes around them. */
typedef struct device_slab {
  int64_t size[3], first, end;
  crossing_scan scan; /* the sampler's volumes are not set */
  const device_block *volume[ARETE_MAXIMUM_SCALES];
  int64_t origin; /* where sample (0, 0, 0) would lie in those blocks */
} device_slab;

typedef struct ridge_kernels {
  void (*convolve)(context *ctx, const convolution *job);
  /* `holes` may be NULL. */
  float (*find_strongest)(context *ctx, const device_slab *slab, const device_block *holes);
  void (*describe)(context *ctx, const device_slab *slab, device_block *strength,
                   device_block *tubularity);
  /* A new block of crossings, in the order of their samples. It looks into the plane `end` too. */
  device_block *(*find_crossings)(context *ctx, const device_slab *slab, int64_t *count);
} ridge_kernels;

#endif
