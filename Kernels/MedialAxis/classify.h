#ifndef ARETE_CLASSIFY_H
#define ARETE_CLASSIFY_H

#include "MedialAxis/mask.h"
#include "arete/medial_axis.h"

/* Gives each inside sample the nearest segment of its own piece of the shape. */
bool classify_samples(context *ctx, const sample_mask *mask, arete_medial_axis_result *result);

#endif
