/* How strongly an image responds where it holds nothing but noise. Both responses are the standard
 * deviation of sigma^2 f_xx at the finest scale, in the space's own values. */
#ifndef ARETE_NOISE_H
#define ARETE_NOISE_H

#include "Ridges/scale_space.h"

/* The deviation of the samples themselves, from the differences between neighbours. */
double white_noise(context *ctx, const scale_space *space);

/* From white_noise. It never mistakes structure for noise, but it
 * misses most of the noise that a reconstruction or a compression has blurred. */
double white_noise_response(const scale_space *space);

/* From the calmest quarter of the smoothed image; 0 if most of it is flat. In an image that is full
 * of structure it measures the structure. */
double background_response(context *ctx, const scale_space *space);

#endif
