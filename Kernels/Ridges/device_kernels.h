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

/* Samples as normalise takes them; see scale_space.h. */
typedef struct raw_samples {
  device_block *values, *hidden; /* the second is optional */
  arete_type type;
  int64_t count;
  double offset, gain;
} raw_samples;

/* The planes [first, end) of the image, and the smoothed volumes around them. */
typedef struct device_slab {
  int64_t size[3], first, end;
  crossing_scan scan; /* the sampler's volumes are not set */
  const device_block *volume[ARETE_MAXIMUM_SCALES];
  const device_block *thick_rows, *thick_words; /* nor are those of its thick derivatives */
  int64_t origin; /* where sample (0, 0, 0) would lie in those blocks */
  arete_extent own;
  const device_block *presence; /* of the samples from that one on, if there are holes */
  int64_t first_present;
} device_slab;

typedef struct ridge_kernels {
  device_block *(*normalise)(context *ctx, const raw_samples *samples, bool presence);
  void (*convolve)(context *ctx, const convolution *job);
  void (*bridge_holes)(context *ctx, const device_block *presence, int64_t count,
                       device_block *volume);
  float (*find_strongest)(context *ctx, const device_slab *slab);
  void (*describe)(context *ctx, const device_slab *slab, device_block *strength,
                   device_block *tubularity);
  /* A new block of crossings, in the order of their samples. It looks into the plane `end` too. */
  device_block *(*find_crossings)(context *ctx, const device_slab *slab, int64_t *count);
} ridge_kernels;

#endif
