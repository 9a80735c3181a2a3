#ifndef ARETE_MEDIALAXIS_MEDIAL_AXIS_H
#define ARETE_MEDIALAXIS_MEDIAL_AXIS_H

#include "MedialAxis/mask.h"
#include "arete/medial_axis.h"

bool find_medial_axis(context *ctx, const arete_shape *shape,
                      const arete_medial_axis_options *options, arete_medial_axis_result *result);

/* Gives each inside sample the nearest segment of its own piece of the shape. */
bool classify_samples(context *ctx, const sample_mask *mask, arete_medial_axis_result *result);

/* Whether the way out of some neighbour differs from this one's by more than an angle. */
bool ways_part(const sample_mask *mask, int64_t place, double cosine);
/* Of the ball at an inside sample, in the world's units. */
double ball_diameter(const sample_mask *mask, int64_t place);

/* Gives each inside sample the diameter of the largest ball that fits the shape and holds it. */
bool measure_local_thickness(context *ctx, const sample_mask *mask,
                             arete_medial_axis_result *result);

#endif
