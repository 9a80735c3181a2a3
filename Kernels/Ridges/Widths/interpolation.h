/* The input between its samples, in the space's own values. Places are indices of the whole image.
 * A value is NaN next to a hole and outside the image, and has the same bits on every rank. */
#ifndef ARETE_RIDGE_INTERPOLATION_H
#define ARETE_RIDGE_INTERPOLATION_H

#include "Ridges/scale_space.h"

typedef struct interpolator {
  const arete_ridge_image *input;
  arete_extent extent;       /* of the input's samples */
  int64_t size[3];           /* of the whole image */
  int64_t origin, stride[3]; /* in numbers, from the first sample of the whole image */
  /* Samples that a float holds are normalised after the interpolation, and others before. */
  double offset[2], gain[2];
  bool is_plain;   /* the former, in one channel, with none hidden */
  bool fell_short; /* a sample was needed that only another rank has */
} interpolator;

/* The smaller floating-point type that holds the input's samples. */
arete_type exact_type_of(const scale_space *space);

/* `input` is the space's, or a copy in that type. */
interpolator interpolator_of(const scale_space *space, const arete_ridge_image *input,
                             arete_extent extent);

enum { BATCH = 4 };

/* Adds the trilinear values at some offsets from a place to the sums. */
void add_linear_values(interpolator *self, vec3 index, const float offset[3][BATCH],
                       double sums[BATCH]);
/* Keeps most of the height of a narrow crest between the samples. */
double crest_value(interpolator *self, vec3 index);

#endif
