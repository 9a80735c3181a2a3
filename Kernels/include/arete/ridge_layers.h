/* One set of ridges from those of several images that sample one field at different spacings, as a
 * graded grid needs them. */
#ifndef ARETE_RIDGE_LAYERS_H
#define ARETE_RIDGE_LAYERS_H

#include "arete/ridges.h"

typedef struct arete_ridge_layer {
  const arete_ridge_result *ridges; /* of one rank, with no MinimumLength or MinimumArea */
  double spacing;
  const uint8_t *trusted; /* of each point: whether it lies where this image is the right one */
} arete_ridge_layer;

typedef struct arete_merged_ridges {
  arete_skeleton skeleton;
  int64_t *source; /* of each point: its number among the layers' points, one layer after another */
  double maximum_strength;
  double strength_thresholds[2]; /* as applied, absolute */
} arete_merged_ridges;

/* The finest layers come first, and the last covers all the others. Of the options it reads the
 * execution, the strength thresholds and the least length and area. It is not collective. */
ARETE_API arete_code arete_merge_ridges(const arete_ridge_layer *layers, int count,
                                        const arete_ridge_options *options,
                                        arete_merged_ridges *result, arete_status *status);
ARETE_API void arete_merged_ridges_free(arete_merged_ridges *result);

#endif
