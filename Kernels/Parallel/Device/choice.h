/* Where a call's work runs. Auto takes the device only where it has measured that to be faster. */
#ifndef ARETE_DEVICE_CHOICE_H
#define ARETE_DEVICE_CHOICE_H

#include "Parallel/Device/device.h"

/* Each counts its work in items of its own: samples, vertices, unknowns, boxes or triangles. */
typedef enum device_feature {
  RIDGES_FEATURE,
  MAP_FEATURE,
  VOXELS_FEATURE,
  MESH_FEATURE,
  PARTICLES_FEATURE,
  BOXES_FEATURE,
  TRIANGLES_FEATURE,
  FEATURE_COUNT
} device_feature;

/* The seconds of a small sample of the work and of a larger one, with the copies over the bus. */
typedef struct feature_times {
  int threads; /* that they were taken with; 0: not yet */
  double items[2], on_cpu[2], on_device[2];
  char complaint[400]; /* if the device's results were wrong */
} feature_times;

/* What this process knows of a device. Start from all zeros. */
typedef struct device_record {
  feature_times of[FEATURE_COUNT];
} device_record;

/* Decides where the call's main work runs, and sets ctx->device if on the device. `seconds` is
 * roughly what one core would take; it only tells whether a measurement is worth its time. */
bool use_device(context *ctx, device_feature feature, double items, double seconds);
/* For a call that goes on with what an earlier one left on the device. */
bool resume_device(context *ctx);
/* With the reason why there is none as the context's error. */
const device *require_device(context *ctx);

#endif
