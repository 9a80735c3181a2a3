/* The exact Euclidean distance transform with unequal spacing, one axis after the other, by the
 * lower envelope of parabolas (Felzenszwalb and Huttenlocher, 2012). */
#ifndef ARETE_DISTANCE_TRANSFORM_H
#define ARETE_DISTANCE_TRANSFORM_H

#include "Core/context.h"
#include "Core/vec3.h"

/* On entry `squared` is 0 at the sites and infinite elsewhere; on return it is the squared
 * distance to the nearest site. `labels`, if given, then holds that site's label everywhere. */
bool distance_transform(context *ctx, const int64_t size[3], vec3 spacing, float *squared,
                        int32_t *labels);

#endif
