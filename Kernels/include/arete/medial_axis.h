/* The medial axis of a thresholded image or of the inside of a closed surface. */
#ifndef ARETE_MEDIAL_AXIS_H
#define ARETE_MEDIAL_AXIS_H

#include "arete/skeleton.h"

/* Exactly one of the two is set. A surface's holes are capped, and curves run to the centres of
 * those that are the ends of tubes. */
typedef struct arete_shape {
  const arete_image *image;
  const arete_surface *surface;
} arete_shape;

typedef struct arete_medial_axis_options {
  arete_execution execution;
  /* A sample is inside from the one to the other, inclusive. The first starts as ARETE_AUTOMATIC;
   * see threshold.h. */
  double threshold, upper_threshold;
  int resolution; /* samples along a surface's longest side; 0: to suit its thinnest parts */
  arete_dimension dimension; /* not ARETE_SURFACES */
  double pruning;            /* how far a branch or a sheet must reach, in local radii */
  bool compute_classification;
  bool open_border;      /* an image's shape goes on beyond its faces; else all that is outside */
  double minimum_volume; /* of a piece; an area in 2D */
} arete_medial_axis_options;

typedef struct arete_medial_axis_result {
  arete_skeleton skeleton;
  arete_grid grid; /* the image's, or the one that the surface was sampled on */
  /* Of each sample, with compute_classification: its nearest segment; -1 and 0 outside. */
  int32_t *sample_segment;
  uint8_t *sample_dimension;
  float *local_thickness; /* the diameter of the largest ball that holds it; 0 outside */
  double threshold;       /* of an image, as applied */
} arete_medial_axis_result;

ARETE_API arete_medial_axis_options arete_medial_axis_defaults(void);
ARETE_API arete_code arete_find_medial_axis(const arete_shape *shape,
                                            const arete_medial_axis_options *options,
                                            arete_medial_axis_result *result, arete_status *status);
/* The grid that the result for this surface will have. */
ARETE_API arete_code arete_medial_axis_grid(const arete_surface *surface,
                                            const arete_medial_axis_options *options,
                                            arete_grid *grid, arete_status *status);
/* For a shape that lies in a plane: the samples along the longest side of the image that the caller
 * is to make of it. */
ARETE_API arete_code arete_medial_axis_flat_resolution(const arete_surface *faces,
                                                       const arete_medial_axis_options *options,
                                                       int *resolution, arete_status *status);
ARETE_API void arete_medial_axis_result_free(arete_medial_axis_result *result);

#endif
